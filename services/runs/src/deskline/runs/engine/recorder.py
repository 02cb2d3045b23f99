"""Everything that a claimed run leaves behind, gathered and then committed in one statement."""

import asyncio
import time
from collections.abc import Sequence
from copy import copy
from functools import partial

from deskline.chassis.tasks import persist
from deskline.contracts.parts import Part
from deskline.contracts.usage import CallOutcome, Tokens
from deskline.contracts.wire import Fact
from deskline.runs.engine import metering, store
from deskline.runs.engine.engine import Engine
from deskline.runs.engine.log_writer import LogWriter
from deskline.runs.engine.state import ClaimedRun
from deskline.runs.engine.tail_writer import TailWriter
from deskline.runs.models.protocol import ModelMessage

_LONGEST_UNCOMMITTED_SECONDS = 15


class Recorder:
    def __init__(self, engine: Engine, run: ClaimedRun) -> None:
        self._engine = engine
        self._run = run
        tail = TailWriter(engine.bus, run.id, partial(store.require_claim, engine.database, run))
        self.log = LogWriter(run, tail, engine.metronome)
        self._steps: list[store.Step] = []
        self._facts: list[Fact] = []
        self._one_at_a_time = asyncio.Lock()
        self._committed_at = time.monotonic()

    @property
    def unsettled_parts(self) -> list[Part]:
        """What the step in progress has written."""
        self.log.end_text()
        return self._run.parts[self._run.progress.settled_parts :]

    def add_fact(self, fact: Fact) -> None:
        self._facts.append(fact)

    def settle_call(self, tokens: Tokens, outcome: CallOutcome) -> None:
        progress = self._run.progress
        assert progress.open_call
        event, fact = metering.settle(self._run, progress.open_call, tokens, outcome)
        self.log.stage(event)
        self.add_fact(fact)
        progress.open_call = None
        progress.tokens += tokens.input + tokens.output

    def finish_step(self, messages: Sequence[ModelMessage]) -> None:
        run = self._run
        self.log.end_text()
        run.progress.steps += 1
        run.progress.settled_parts = len(run.parts)
        run.crashes = 0
        self._steps.append(store.Step(run.progress.steps, messages))

    async def checkpoint(self, *, last: bool = False) -> store.Committed:
        async with self._one_at_a_time:
            return await self._commit(last=last)

    @property
    def overdue(self) -> bool:
        """A long step commits its text as it goes, because JetStream keeps only a recent tail."""
        waited = time.monotonic() - self._committed_at
        return (
            waited > _LONGEST_UNCOMMITTED_SECONDS
            and self.log.has_only_text_to_commit
            and not self._one_at_a_time.locked()
        )

    async def commit_overdue_text(self) -> None:
        if self.overdue:
            await self.checkpoint()

    async def _commit(self, *, last: bool) -> store.Committed:
        """Waits for the database if it is away. Text may stream on meanwhile, hence the copies."""
        self._run.revision += 1
        run, events = copy(self._run), list(self.log.uncommitted)
        run.progress = copy(run.progress)
        steps, self._steps, facts, self._facts = self._steps, [], self._facts, []
        database = self._engine.database
        committed = await persist(
            lambda: store.checkpoint(database, run, events, steps, facts, last=last)
        )
        self._committed_at = time.monotonic()
        self.log.committed(run.sequence)
        if facts:
            self._engine.relay.wake()
        return committed
