"""The window in which tokens are merged into one event."""

import asyncio
from collections.abc import Callable

WINDOW_SECONDS = 0.05


class Metronome:
    """One beat for all of a worker's runs, so that their events share system calls and wake-ups."""

    def __init__(self) -> None:
        self._due: list[Callable[[], None]] = []

    def on_next_beat(self, act: Callable[[], None]) -> None:
        if not self._due:
            asyncio.get_running_loop().call_later(WINDOW_SECONDS, self._beat)
        self._due.append(act)

    def _beat(self) -> None:
        due, self._due = self._due, []
        for act in due:
            act()
