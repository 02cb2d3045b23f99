"""Reads of runs. A run whose conversation is deleted looks missing before it has been erased."""

from collections.abc import Sequence

import msgspec
import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB

from deskline.chassis.database import Database, view, views
from deskline.chassis.sql import Keys, Statement, arg, only_checked, seen_by, visible
from deskline.contracts.identity import Access, Principal
from deskline.contracts.run_events import RunEvent
from deskline.contracts.runs import Reply, Run
from deskline.runs.tables import lanes, runs, stretches

_STRETCHES_PER_PAGE = 16

standing = sa.exists().where(lanes.c.conversation_id == runs.c.conversation_id, ~lanes.c.deleted)
_ended = runs.c.ended_at.is_not(None).label("ended")

# A provider's error can quote the conversation, so an admin gets only the code of someone else's.
_withheld = sa.literal({"message": "Only the run's owner can read the details."}, JSONB)
RUN_COLUMNS = [
    *(runs.c[name] for name in Run.__struct_fields__ if name in runs.c and name != "error"),
    sa.case((visible(runs), runs.c.error), else_=runs.c.error.concat(_withheld)).label("error"),
    sa.func.coalesce(runs.c.retried_from, runs.c.id).label("first_attempt_id"),
]

_run = sa.select(*RUN_COLUMNS).where(runs.c.id == arg("id"), standing)
_RUN = Statement(_run.where(only_checked(visible(runs))))
_CANCELLABLE_RUN = Statement(
    _run.where(runs.c.company == arg("company")).where(
        (runs.c.person == arg("person")) | arg("is_admin", sa.Boolean)
    )
)


async def run(database: Database, caller: Principal, run_id: str) -> Run | None:
    row = await database.first(_RUN, id=run_id, **seen_by(caller))
    return view(Run, row) if row else None


async def cancellable_run(database: Database, caller: Principal, run_id: str) -> Run | None:
    """A run is cancelled by the person who started it, or by an admin of their company."""
    who = {"person": caller.person, "is_admin": Access.ADMIN.allows(caller)}
    row = await database.first(_CANCELLABLE_RUN, id=run_id, **seen_by(caller), **who)
    return view(Run, row) if row else None


class SavedReply(Reply, frozen=True):
    tail_position: int


_replies = sa.select(
    runs.c.id.label("run_id"),
    runs.c.parts,
    runs.c.sequence.label("cursor"),
    runs.c.status,
    runs.c.tail_position,
    _ended,
).where(runs.c.id == sa.any_(arg("ids", Keys)), standing)
_ANY_REPLIES, _VISIBLE_REPLIES = (
    Statement(_replies),
    Statement(_replies.where(only_checked(visible(runs)))),
)


async def any_replies(database: Database, run_ids: Sequence[str]) -> list[Reply]:
    return views(Reply, await database.all(_ANY_REPLIES, ids=run_ids))


async def replies(
    database: Database, caller: Principal, run_ids: Sequence[str]
) -> list[SavedReply]:
    return views(SavedReply, await database.all(_VISIBLE_REPLIES, ids=run_ids, **seen_by(caller)))


class SavedLog(msgspec.Struct):
    sequence: int
    claim: int
    ended: bool
    tail_position: int
    stretches: list[list[RunEvent]]


_later_stretches = (
    sa.select(stretches.c.events)
    .where(stretches.c.run_id == runs.c.id, stretches.c.last_sequence > arg("after", sa.Integer))
    .order_by(stretches.c.last_sequence)
    .limit(_STRETCHES_PER_PAGE)
)
_LOG = Statement(
    sa.select(
        runs.c.sequence,
        runs.c.claim,
        runs.c.tail_position,
        _ended,
        sa.func.array(_later_stretches.scalar_subquery()).label("stretches"),
    ).where(
        runs.c.id == arg("id"),
        runs.c.conversation_id == arg("conversation_id"),
        only_checked(visible(runs)),
        standing,
    )
)


async def log(
    database: Database, caller: Principal, run_id: str, conversation_id: str, after: int
) -> SavedLog | None:
    row = await database.first(
        _LOG, id=run_id, conversation_id=conversation_id, after=after, **seen_by(caller)
    )
    return view(SavedLog, row) if row else None
