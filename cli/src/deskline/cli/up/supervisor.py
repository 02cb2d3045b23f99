"""Starts children again when they die."""

import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NoReturn

from deskline.cli.child import Child, ending

_FIRST_PAUSE = 0.1
_LONGEST_PAUSE = 5.0
_STEADY_SECONDS = 30
"""A child that lived this long starts afresh: its earlier deaths no longer count."""
_MAX_FAILED_STARTS = 8


@dataclass
class _Watch:
    child: Child
    launched_at: float
    has_been_ready: bool = True
    failed_starts: int = 0
    pause: float = _FIRST_PAUSE
    relaunch_at: float | None = None

    def check(self, now: float) -> bool:
        """Whether the child's process has changed."""
        if self.relaunch_at is not None:
            if now < self.relaunch_at:
                return False
            self.launched_at, self.relaunch_at, self.has_been_ready = now, None, False
            self.child.launch()
            return True
        if (status := self.child.exit_status) is None:
            self.has_been_ready = self.has_been_ready or self.child.is_ready()
            return False
        self._plan_relaunch(status, now)
        return True

    def _plan_relaunch(self, status: int, now: float) -> None:
        self.failed_starts = 0 if self.has_been_ready else self.failed_starts + 1
        if self.failed_starts == _MAX_FAILED_STARTS:
            raise self.child.failure()
        if now - self.launched_at > _STEADY_SECONDS:
            self.pause = _FIRST_PAUSE
        with suppress(OSError):  # a closed terminal is no reason to stop serving
            print(f"Restarting {self.child.name} ({ending(status)}).", file=sys.stderr)
        self.relaunch_at = now + self.pause
        self.pause = min(self.pause * 2, _LONGEST_PAUSE)


def supervise(
    children: Sequence[Child], on_change: Callable[[], None], each_round: Callable[[], None]
) -> NoReturn:
    """Raises the failure of a child that can no longer start."""
    watches = [_Watch(child, time.monotonic()) for child in children]
    while True:
        time.sleep(0.1)
        each_round()
        for watch in watches:
            if watch.check(time.monotonic()):
                on_change()
