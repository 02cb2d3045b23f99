"""A reply as its readers have seen it: the last checkpoint, and what has streamed since."""

from contextlib import suppress

from deskline.chassis.run_tail import TailReader
from deskline.contracts.errors import UnavailableError
from deskline.contracts.parts import Part
from deskline.contracts.run_events import Cursor, fold


async def as_shown(
    tail: TailReader, run_id: str, parts: list[Part], sequence: int, tail_position: int
) -> tuple[list[Part], int]:
    """The parts and the sequence that they reflect. Without the broker, the checkpoint's."""
    cursor = Cursor(sequence)
    with suppress(UnavailableError):
        async for events in tail.read(run_id, tail_position):
            for event in cursor.take(events):
                parts = fold(parts, event.type, event.payload)
    return parts, cursor.sequence
