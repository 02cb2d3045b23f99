"""Deskline's headline figures as ratios to those of the best durable peer."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from tests.load.harness.runner import LATE_MS
from tests.load.harness.timed import Report

DURABLE_PEERS = ("aegra", "agno")


class Figure(NamedTuple):
    value: float
    note: str = ""


def cpu_per_tokens(report: Report) -> Figure | None:
    costs = [
        Figure(cost, f" at {level} streams")
        for level, result in report.get("paced", {}).items()
        if (cost := result["cpu_ms_per_1k_tokens"])
    ]
    return min(costs, default=None)


def cpu_per_turn(report: Report) -> Figure | None:
    cost = report.get("short", {}).get("cpu_ms_each")
    return Figure(cost) if cost else None


def stream_limit(report: Report) -> Figure | None:
    if (limit := report.get("stream_limit")) is None:
        return None
    return Figure(limit, ", the highest level tried" if report["held_top_level"] else "")


MEASURES: list[tuple[str, Callable[[Report], Figure | None], Callable[..., str]]] = [
    ("CPU ms / 1,000 tokens", cpu_per_tokens, min),
    ("CPU ms / short turn", cpu_per_turn, min),
    (f"most streams with p99 < {LATE_MS} ms", stream_limit, max),
]


def without_faulty_results(report: Report) -> Report:
    """A peer is given its best figure whatever went wrong. Deskline's must be free of errors."""
    paced = report.get("paced", {})
    clean = {**report, "paced": {level: run for level, run in paced.items() if not run["errors"]}}
    if clean.get("short", {}).get("errors"):
        del clean["short"]
    return clean


def ratios(reports: Mapping[str, Report]) -> Iterator[str]:
    """One line for each measure that both Deskline and a durable peer have."""
    deskline = without_faulty_results(reports.get("deskline", {}))
    for label, find, best in MEASURES:
        ours = find(deskline)
        peers = {name: found for name in DURABLE_PEERS if (found := find(reports.get(name, {})))}
        if ours and peers:
            peer = best(peers, key=peers.get)
            theirs = peers[peer]
            ratio = f"{ours.value / theirs.value:.2f}x" if theirs.value else "no ratio"
            yield f"{label}: {ratio} ({describe('deskline', ours)}; {describe(peer, theirs)})"


def describe(system: str, figure: Figure) -> str:
    return f"{system} {round(figure.value, 1):,}{figure.note}"
