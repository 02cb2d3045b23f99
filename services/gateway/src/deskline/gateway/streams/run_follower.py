"""One reader of one run: PostgreSQL's part of the log, then JetStream's, then live events.

The three overlap and any of them may have holes. The cursor takes what links up and drops the
rest, so it does no harm to read anything twice.
"""

from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from functools import partial

from deskline.chassis.run_tail import live_subject
from deskline.contracts.errors import UnavailableError
from deskline.contracts.identity import Principal
from deskline.contracts.run_events import Cursor, RunEvent
from deskline.contracts.runs import ReadLog
from deskline.gateway.gateway import Gateway
from deskline.gateway.streams.hub import Inbox
from deskline.gateway.streams.patience import CHECK_SECONDS, Patience

_SECOND_LOOK_SECONDS = 0.05

Batches = AsyncGenerator[list[RunEvent], None]


class RunFollower:
    def __init__(
        self, gateway: Gateway, caller: Principal, run_id: str, conversation_id: str, after: int
    ) -> None:
        self._gateway = gateway
        self._caller = caller
        self._run_id = run_id
        self._conversation_id = conversation_id
        self._cursor = Cursor(after)
        self._tail_position = 0

    async def batches(self) -> Batches:
        """The first batch, even if empty, comes as soon as `runs` has allowed the read."""
        async for events in self._committed(opening=True):
            yield events
        if self._cursor.ended:
            return
        async with (
            self._gateway.hub.listen(live_subject(self._run_id)) as inbox,
            aclosing(self._live(inbox)) as live,
        ):
            async for events in live:
                if events:
                    yield events

    async def _live(self, inbox: Inbox) -> Batches:
        cursor, patience = self._cursor, Patience()
        async for events in self._tail(self._tail_position):
            yield events
        # In a cluster, the follower that answered may have been behind its leader.
        look_again = True
        while not cursor.ended:
            offered = await inbox.take(_SECOND_LOOK_SECONDS if look_again else patience.seconds)
            if taken := cursor.take(offered):
                patience.note_events()
                yield taken
            if offered and not cursor.behind:
                look_again = False
            elif look_again and not offered:
                look_again = False
                async for events in self._tail(self._tail_position):
                    yield events
            else:
                look_again = bool(offered)
                with patience.checking():
                    async for events in self._catch_up(offered[-1].sequence if offered else 0):
                        yield events

    async def _catch_up(self, known_to_exist: int) -> Batches:
        async for events in self._committed():
            yield events
        async for events in self._tail(self._tail_position):
            yield events
        if self._cursor.sequence < known_to_exist:
            # The broker's positions start again when its store is wiped.
            async for events in self._tail(0):
                yield events

    async def _committed(self, *, opening: bool = False) -> Batches:
        cursor, bus = self._cursor, self._gateway.bus
        while True:
            request = ReadLog(self._run_id, self._conversation_id, cursor.sequence)
            read = bus.insist if opening else partial(bus.call, seconds=CHECK_SECONDS)
            page = await read(request, self._caller)
            yield cursor.take(page.events)
            if not page.more:
                break
        cursor.claim = max(cursor.claim, page.claim)
        cursor.ended, cursor.behind = page.ended, False
        self._tail_position = page.tail_position

    async def _tail(self, position: int) -> Batches:
        """Nothing while the broker cannot serve it. The next check reads it again."""
        if not self._cursor.ended:
            with suppress(UnavailableError):
                async for events in self._gateway.tail.read(self._run_id, position):
                    yield self._cursor.take(events)
