"""The recent end of every run's log, in JetStream. `runs` writes it; the gateway reads it too.

Each message is a JSON list of events. An empty message is the tombstone of a deleted run.
"""

import asyncio
from collections.abc import AsyncGenerator
from itertools import count

import msgspec
import nats.errors
from nats.aio.msg import Msg
from nats.js.api import RePublish, StreamConfig

from deskline.chassis.bus import Bus
from deskline.chassis.ids import subject_token
from deskline.chassis.settings import MIB
from deskline.contracts.errors import UnavailableError
from deskline.contracts.run_events import RunEvent

STREAM = StreamConfig(
    name="DESKLINE_RUN_EVENTS",
    subjects=["deskline.log.>"],
    republish=RePublish(src="deskline.log.>", dest="deskline.live.>"),
    allow_direct=True,
    max_age=10 * 60,
    max_bytes=1024 * MIB,
)

_DIRECT_GET = f"$JS.API.DIRECT.GET.{STREAM.name}"
_BATCH = {"batch": 500, "max_bytes": 4 * MIB}
_READ_SECONDS = 2
_END_OF_BATCH, _NOTHING_THERE = "204", "404"

_decode = msgspec.json.Decoder(list[RunEvent]).decode


def log_subject(run_id: str) -> str:
    return f"deskline.log.v1.{subject_token(run_id)}"


def live_subject(run_id: str) -> str:
    return f"deskline.live.v1.{subject_token(run_id)}"


def events_in(data: bytes | None) -> list[RunEvent]:
    return _decode(data) if data else []


class TailReader:
    """Reads by direct get, which unlike a consumer costs the broker no memory for each reader."""

    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._inbox = bus.connection.new_inbox()
        self._numbers = count()
        self._waiting: dict[str, tuple[list[Msg], asyncio.Future[Msg]]] = {}

    @classmethod
    async def open(cls, bus: Bus) -> "TailReader":
        reader = cls(bus)
        await bus.subscribe(f"{reader._inbox}.*", reader._collect)
        return reader

    async def read(self, run_id: str, after_position: int) -> AsyncGenerator[list[RunEvent], None]:
        """What the stream holds for the run after one of its own positions, in batches."""
        while True:
            query = {"seq": after_position + 1, "next_by_subj": log_subject(run_id), **_BATCH}
            messages, end = await self._fetch(query)
            yield [event for message in messages for event in events_in(message.data)]
            if not messages or end.get("Nats-Num-Pending", "0") == "0":
                return
            after_position = int(end["Nats-Last-Sequence"])

    async def _fetch(self, query: dict[str, object]) -> tuple[list[Msg], dict[str, str]]:
        self._bus.require_connection()
        address = f"{self._inbox}.{next(self._numbers)}"
        messages, ended = self._waiting[address] = [], asyncio.get_running_loop().create_future()
        try:
            async with asyncio.timeout(_READ_SECONDS):
                await self._bus.connection.publish(_DIRECT_GET, msgspec.json.encode(query), address)
                headers = (await ended).headers or {}
        except (nats.errors.Error, TimeoutError):
            headers = {}
        finally:
            del self._waiting[address]
        if headers.get("Status") not in (_END_OF_BATCH, _NOTHING_THERE):
            raise UnavailableError("The message broker cannot serve the run's events.")
        return messages, headers

    async def _collect(self, message: Msg) -> None:
        if waiting := self._waiting.get(message.subject):
            messages, ended = waiting
            if "Status" not in (message.headers or ()):
                messages.append(message)
            elif not ended.done():
                ended.set_result(message)
