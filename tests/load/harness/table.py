"""The reports side by side, as a Markdown table."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

from tests.load.harness.runner import LATE_MS, TIMED
from tests.load.harness.timed import Report

Row = tuple[str, Callable[[Report], object]]


def at(*path: str) -> Callable[[Report], object]:
    def find(report: Report) -> object:
        for key in path[:-1]:
            report = report[key]
        return report[path[-1]]

    return find


def timed_results(report: Report) -> list[Report]:
    results = [report[name] for name in TIMED if name in report and name != "paced"]
    return [*results, *report.get("paced", {}).values()]


def peak_mib(report: Report) -> object:
    return max((result["peak_mib"] or 0 for result in timed_results(report)), default=0) or None


def error_count(report: Report) -> object:
    count = sum(sum(result["errors"].values()) for result in timed_results(report))
    return "FAILED" if "error" in report else count


def reconnects(key: str) -> Callable[[Report], str]:
    def count(report: Report) -> str:
        groups = report["reconnect"].values()
        return f"{sum(group[key] for group in groups)}/{sum(group['trials'] for group in groups)}"

    return count


def resumes(report: Report) -> str:
    return f"{report['resume']['exact']}/{report['resume']['trials']}"


def background_errors(report: Report) -> int:
    return sum(report["resume"]["background"]["errors"].values())


def rows(levels: list[str]) -> Iterator[Row]:
    for level in levels:
        yield f"paced {level}: CPU ms / 1,000 tokens", at("paced", level, "cpu_ms_per_1k_tokens")
        yield f"paced {level}: token p50 ms", at("paced", level, "token_p50_ms")
        yield f"paced {level}: token p99 ms", at("paced", level, "token_p99_ms")
    yield f"paced: most streams with p99 < {LATE_MS} ms", at("stream_limit")
    yield "short: turns/s", at("short", "per_s")
    yield "short: CPU ms / turn", at("short", "cpu_ms_each")
    yield "idle: first token p50 ms", at("idle", "first_token_p50_ms")
    yield "history: reads/s", at("history", "per_s")
    yield "history: CPU ms / read", at("history", "cpu_ms_each")
    yield "reconnect: resumes exact", reconnects("exact")
    yield "reconnect: replays exact", reconnects("replay_exact")
    yield "resume: exact after a random hang-up", resumes
    yield "resume: errors in the background load", background_errors
    yield "crash: run's status", at("crash", "status")
    yield "crash: s from kill to that status", at("crash", "status_s")
    yield "crash: tokens lost", at("crash", "resumed", "lost")
    yield "crash: tokens duplicated", at("crash", "resumed", "duplicated")
    yield "crash: replay exact", at("crash", "replay", "exact")
    yield "crash: history exact", at("crash", "history_exact")
    yield "memory idle, MiB", at("idle_mib")
    yield "memory peak, MiB", peak_mib
    yield "start to ready, s", at("ready_s")
    yield "uvicorn workers", at("workers")
    yield "errors", error_count


def cell(find: Callable[[Report], object], report: Report) -> str:
    value = None
    with suppress(KeyError):
        value = find(report)
    match value:
        case None:
            return "-"
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:,.0f}" if value >= 100 else f"{value:.1f}"
    return str(value)[:30]


def render(reports: Mapping[str, Report]) -> str:
    levels = {level for report in reports.values() for level in report.get("paced", {})}
    table = [["", *reports]]
    for label, find in rows(sorted(levels, key=int)):
        cells = [cell(find, report) for report in reports.values()]
        if set(cells) != {"-"}:
            table.append([label, *cells])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    table.insert(1, ["-" * width for width in widths])
    return "\n".join(
        "| " + " | ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) + " |"
        for row in table
    )
