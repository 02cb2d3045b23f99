"""A cancel interrupts only what is marked as interruptible. A checkpoint is always seen through."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from deskline.runs.engine.state import ClaimedRun


class CancelRequestedError(Exception):
    pass


class Stopper:
    def __init__(self, run: ClaimedRun) -> None:
        self._run = run
        self._scope: asyncio.Timeout | None = None

    def request(self) -> None:
        self._run.cancel_requested = True
        if self._scope:
            self._scope.reschedule(0)
            self._scope = None

    def check(self) -> None:
        if self._run.cancel_requested:
            raise CancelRequestedError

    @asynccontextmanager
    async def interruptible(self) -> AsyncIterator[None]:
        self.check()
        scope = asyncio.timeout(None)
        try:
            async with scope as self._scope:
                yield
        except TimeoutError:
            if scope.expired():
                raise CancelRequestedError from None
            raise
        finally:
            self._scope = None
