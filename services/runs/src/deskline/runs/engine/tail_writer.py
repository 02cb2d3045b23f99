"""Appends to a run's subject in JetStream, in order, through whatever happens to the broker."""

import asyncio
from collections.abc import Awaitable, Callable

import msgspec
import nats.errors
from nats.js.errors import NotFoundError

from deskline.chassis.bus import Bus, broker_errors
from deskline.chassis.parcels import HEADER_ROOM
from deskline.chassis.run_tail import STREAM, events_in, log_subject
from deskline.chassis.tasks import persist
from deskline.contracts.run_events import RunEvent
from deskline.runs.engine.state import ClaimLostError

_ACK_SECONDS = 2
_RETRY_SECONDS = 0.05


class _Ack(msgspec.Struct):
    seq: int = 0  # stays 0 in a refusal


_decode_ack = msgspec.json.Decoder(_Ack).decode


class TailWriter:
    def __init__(self, bus: Bus, run_id: str, require_claim: Callable[[], Awaitable[object]]):
        self._bus = bus
        self._subject = log_subject(run_id)
        self._require_claim = require_claim
        self.position = 0
        """The stream's own number for the subject's last message."""

    async def append(self, events: list[RunEvent], uncommitted: list[RunEvent]) -> None:
        """`uncommitted` exist nowhere else, so those that the broker has lost are sent again."""
        final, pause = events[-1].sequence, 0.0
        while events:
            if sent := await self._send(events):
                events = events[sent:]
                continue
            await asyncio.sleep(pause)  # not the first time, which is how a resumed run begins
            pause = _RETRY_SECONDS
            reached = await persist(self._find_place)
            known = {event.sequence: event for event in (*uncommitted, *events)}
            events = [known[number] for number in sorted(known) if reached < number <= final]

    async def _send(self, events: list[RunEvent]) -> int:
        """How many of the first events are dealt with. None are if the publish is in doubt."""
        connection, body = self._bus.connection, msgspec.json.encode(events)
        if len(body) > connection.max_payload - HEADER_ROOM:
            # Only a committed event can be too large by itself. Readers will notice the gap and
            # fetch it from PostgreSQL.
            return await self._send(events[: len(events) // 2]) if len(events) > 1 else 1
        if not connection.is_connected:
            return 0
        headers = {"Nats-Expected-Last-Subject-Sequence": str(self.position)}
        try:
            answer = await connection.request(self._subject, body, _ACK_SECONDS, headers=headers)
        except nats.errors.Error:
            return 0
        position = _decode_ack(answer.data).seq
        self.position = position or self.position
        return len(events) if position else 0

    async def _find_place(self) -> int:
        """Ask the stream's leader what it holds. Returns the last sequence of the run there.

        A refusal does not say whether our publish had already succeeded, the broker has lost its
        tail or the run has a new owner. Only PostgreSQL knows the owner.
        """
        self._bus.require_connection()
        with broker_errors():
            try:
                last = await self._bus.jetstream.get_last_msg(str(STREAM.name), self._subject)
            except NotFoundError:
                last = None
        events = events_in(last.data) if last else []
        if last and not events:
            raise ClaimLostError  # the tombstone of a deleted run
        await self._require_claim()
        self.position = (last and last.seq) or 0
        return events[-1].sequence if events else 0
