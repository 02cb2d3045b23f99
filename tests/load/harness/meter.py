"""CPU time and memory of process trees."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import psutil

from tests.load.harness.processes import Service

MIB = 2**20


def tree_cpu_seconds(service: Service) -> float:
    """User plus system time, including children that have exited (closed database backends)."""
    total = 0.0
    for process in service.tree():
        with suppress(psutil.NoSuchProcess):
            times = process.cpu_times()
            total += times.user + times.system + times.children_user + times.children_system
    return total


def tree_pss_mib(service: Service) -> int:
    """PSS counts shared pages, such as PostgreSQL's buffers, once."""
    total = 0
    for process in service.tree():
        with suppress(psutil.NoSuchProcess):
            try:
                total += process.memory_full_info().pss
            except psutil.AccessDenied:  # another user's process in a container: RSS errs high
                total += process.memory_info().rss
    return total // MIB


def host_cpu_seconds() -> float:
    times = psutil.cpu_times()
    return times.user + times.nice + times.system + times.irq + times.softirq + times.steal


@dataclass(frozen=True)
class Meter:
    services: Mapping[str, Service]
    model: Service

    def cpu_seconds(self) -> dict[str, float]:
        return {name: tree_cpu_seconds(service) for name, service in self.services.items()}

    def memory_mib(self) -> int | None:
        return sum(map(tree_pss_mib, self.services.values())) or None
