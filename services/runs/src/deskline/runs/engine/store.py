"""What a worker reads and commits for the run that it has claimed."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSON, JSONB

from deskline.chassis.database import Database
from deskline.chassis.facts.outbox import entries
from deskline.chassis.sql import Statement, arg, args, insert_from, rows_of
from deskline.contracts.run_events import RunEvent
from deskline.contracts.wire import Fact
from deskline.runs.engine.state import ClaimedRun, ClaimLostError
from deskline.runs.engine.transcript import Exchange
from deskline.runs.models.protocol import ModelMessage
from deskline.runs.tables import lanes, outbox, runs, steps, stretches

_SAVED = (
    "agent_id",
    "agent_company",
    "agent_version",
    "status",
    "error",
    "crashes",
    "sequence",
    "parts",
    "progress",
    "tail_position",
)
_claimed = sa.and_(runs.c.id == arg("id"), runs.c.claim == arg("claim", sa.Integer))


class Step(msgspec.Struct):
    number: int
    messages: Sequence[ModelMessage]


class Committed(NamedTuple):
    cancel_requested: bool
    others_waiting: bool


def _checkpoint(*, last: bool) -> Statement:
    """The claim's number fences out a worker that has lost the run; the revision, a repeat."""
    ending = {"ended_at": sa.func.now(), "lease_until": None} if last else {}
    revision = arg("revision", sa.Integer)
    saved = (
        runs.update()
        .where(_claimed, runs.c.revision < revision)
        .values(**args(runs, *_SAVED), revision=revision, **ending)
        .returning(runs.c.id, runs.c.conversation_id, runs.c.sequence, runs.c.cancel_requested)
        .cte("saved")
    )
    stretch = insert_from(
        stretches,
        saved,
        run_id=saved.c.id,
        last_sequence=saved.c.sequence,
        events=arg("events", JSON),
    ).on_conflict_do_nothing()
    finished = rows_of("finished_steps", number=sa.Integer, messages=JSONB)
    new_steps = insert_from(
        steps, saved.join(finished, sa.true()), run_id=saved.c.id, **dict(finished.c.items())
    )
    waiting: sa.ColumnElement[bool] = sa.false()
    if last:
        lane = (
            lanes.update()
            .where(lanes.c.conversation_id == saved.c.conversation_id)
            .values(unfinished=lanes.c.unfinished - 1)
            .returning(lanes.c.unfinished)
            .cte("lane")
        )
        waiting = sa.select(lane.c.unfinished > 0).scalar_subquery()
    return Statement(
        sa.select(saved.c.cancel_requested, waiting.label("others_waiting")).add_cte(
            stretch.cte("stretch"), new_steps.cte("new_steps"), outbox.add_when(saved)
        )
    )


_CHECKPOINT, _LAST_CHECKPOINT = _checkpoint(last=False), _checkpoint(last=True)
_STILL_CLAIMED = Statement(sa.select(runs.c.cancel_requested).where(_claimed))


async def checkpoint(
    database: Database,
    run: ClaimedRun,
    events: Sequence[RunEvent],
    finished_steps: Sequence[Step],
    facts: Sequence[Fact],
    *,
    last: bool,
) -> Committed:
    """Safe to repeat when the answer was lost."""
    row = await database.first(
        _LAST_CHECKPOINT if last else _CHECKPOINT,
        **msgspec.structs.asdict(run),
        events=events,
        finished_steps=finished_steps,
        facts=entries(facts),
    )
    if row:
        return Committed(*row)
    return Committed(await require_claim(database, run), others_waiting=True)


async def require_claim(database: Database, run: ClaimedRun) -> bool:
    """Returns whether the run has been asked to stop."""
    row = await database.first(_STILL_CLAIMED, id=run.id, claim=run.claim)
    if row is None:
        raise ClaimLostError
    return bool(row["cancel_requested"])


def _chain() -> Statement:
    links = runs.c.id, runs.c.previous_run_id, runs.c.text, runs.c.context
    own = runs.c.company == arg("company")
    chain = (
        sa.select(*links, sa.literal_column("0").label("distance"))
        .where(own, runs.c.id == arg("id"))
        .cte("chain", recursive=True)
    )
    chain = chain.union_all(
        sa.select(*links, chain.c.distance + 1).where(own, runs.c.id == chain.c.previous_run_id)
    )
    answers = (
        sa.select(steps.c.messages).where(steps.c.run_id == chain.c.id).order_by(steps.c.number)
    )
    return Statement(
        sa.select(
            chain.c.text, chain.c.context, sa.func.array(answers.scalar_subquery()).label("steps")
        ).order_by(chain.c.distance.desc())
    )


_CHAIN = _chain()


async def exchanges(database: Database, run: ClaimedRun) -> list[Exchange]:
    """The run's own exchange so far, after those of the runs that led to it."""
    if run.previous_run_id is None and not run.progress.steps:
        return [Exchange(run.text, run.context, [])]
    rows = await database.all(_CHAIN, company=run.company, id=run.id)
    return msgspec.convert([dict(row) for row in rows], list[Exchange])
