"""A bounded number of processes, each lent to one call at a time and then kept warm."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from deskline.chassis.settings import Settings
from deskline.chassis.tasks import Tasks
from deskline.runs.tools.credentials import CallerTokens
from deskline.runs.tools.protocol import ToolAwayError, ToolSpec
from deskline.runs.tools.python.messages import Load, Loaded
from deskline.runs.tools.python.process import Nursery, Process, ProcessEndedError

_IDLE_SECONDS = 60


@dataclass(eq=False)
class Version:
    """A module's code as it was at one moment."""

    load: Load
    is_current: bool = True
    shares: dict[str, asyncio.Semaphore] = field(default_factory=dict)


class _Idle(NamedTuple):
    version: Version
    process: Process
    since: float


class Pool:
    def __init__(self, settings: Settings, tokens: CallerTokens) -> None:
        self._settings = settings
        self._tokens = tokens
        self._tasks = Tasks()
        self._nursery = Nursery()
        self._places = asyncio.Semaphore(settings.max_tool_processes)
        self._busy = 0
        self._idle: list[_Idle] = []
        """The longest idle first."""
        self._tasks.every(_IDLE_SECONDS / 2, self._end_spare)

    async def load(self, request: Load) -> tuple[Version, Loaded]:
        """A new version, from the files as they are now. Raises ProcessEndedError and OSError."""
        version = Version(request)
        async with self._places, self._process(version) as process:
            loaded = await self._start(process, request)
            version.load = Load(request.path, request.environment, loaded.files)
            version.is_current = loaded.problem is None
            return version, loaded

    @asynccontextmanager
    async def lend(self, version: Version, spec: ToolSpec) -> AsyncIterator[Process]:
        """Raises ToolAwayError. An exception or a cancel in the block kills the process."""
        # One tool gets half of the places, so that its hanging calls leave room for the others.
        half = self._settings.max_tool_processes // 2
        share = version.shares.setdefault(spec.name, asyncio.Semaphore(half))
        # Giving up before the call's own time-out tells the model that nothing has happened.
        patience = 0.8 * (spec.timeout_seconds or self._settings.tool_seconds)
        async with AsyncExitStack() as held:
            try:
                async with asyncio.timeout(patience):
                    await held.enter_async_context(share)
                    await held.enter_async_context(self._places)
                    process = await held.enter_async_context(self._process(version))
                    if not process.is_alive and (await self._start(process, version.load)).problem:
                        raise ProcessEndedError
            except TimeoutError:
                limit = self._settings.limit("max_tool_processes")
                raise ToolAwayError(
                    f"No process was ready for the tool in time: {limit}."
                ) from None
            except (ProcessEndedError, OSError):
                raise ToolAwayError("The tool's process could not be started.") from None
            yield process

    def retire(self, version: Version) -> None:
        """Its calls in flight finish, and a run that holds its tools can still make more."""
        version.is_current = False
        for idle in [idle for idle in self._idle if idle.version is version]:
            self._end(idle)

    async def close(self) -> None:
        while self._idle:
            self._end(self._idle[0])
        await self._nursery.close()
        await self._tasks.close()

    @asynccontextmanager
    async def _process(self, version: Version) -> AsyncIterator[Process]:
        process = self._warm(version) or Process(version.load.path, self._tokens)
        self._busy += 1
        if self._busy + len(self._idle) > self._settings.max_tool_processes:
            self._end(self._idle[0])
        keep = False
        try:
            yield process
            keep = version.is_current
        finally:
            self._busy -= 1
            if keep:
                self._idle.append(_Idle(version, process, time.monotonic()))
            else:
                process.end()

    def _warm(self, version: Version) -> Process | None:
        for idle in self._idle[::-1]:
            if idle.version is version:
                if idle.process.is_alive:
                    self._idle.remove(idle)
                    return idle.process
                self._end(idle)
        return None

    async def _start(self, process: Process, request: Load) -> Loaded:
        await process.start(self._nursery, self._tasks)
        loaded: Loaded = await process.ask(request, Loaded)
        return loaded

    def _end(self, idle: _Idle) -> None:
        self._idle.remove(idle)
        idle.process.end()

    async def _end_spare(self) -> None:
        newest = {idle.version: idle for idle in self._idle}
        for idle in list(self._idle):
            if idle is not newest[idle.version] and time.monotonic() - idle.since > _IDLE_SECONDS:
                self._end(idle)
