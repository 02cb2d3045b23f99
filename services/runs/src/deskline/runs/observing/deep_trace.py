"""The one copy of each step's raw bodies, and the ways in which it goes."""

from collections.abc import Sequence

import msgspec
import sqlalchemy as sa

from deskline.chassis.sql import Keys, Statement, arg, seconds
from deskline.contracts.errors import not_found
from deskline.contracts.identity import Principal
from deskline.contracts.runs import PurgeDeepTrace
from deskline.runs.engine.engine import Engine
from deskline.runs.tables import deep_steps, runs
from deskline.runs.tools.protocol import Prepared

_ROWS_AT_ONCE = 2_000

_PREPARED = Statement(
    sa.select(*deep_steps.c["id", "prepared"]).where(
        deep_steps.c.id == sa.any_(arg("ids", Keys)), deep_steps.c.prepared.is_not(None)
    )
)


async def prepared(engine: Engine, step_ids: Sequence[str]) -> dict[str, Prepared]:
    rows = await engine.database.all(_PREPARED, ids=step_ids)
    return {row["id"]: msgspec.json.decode(row["prepared"], type=Prepared) for row in rows}


def _delete_some(*which: sa.ColumnElement[bool]) -> Statement:
    """An unfinished run keeps its bodies, because they are what its tools will be called with."""
    some = (
        sa.select(deep_steps.c.id)
        .where(deep_steps.c.run_id == runs.c.id, runs.c.ended_at.is_not(None), *which)
        .limit(_ROWS_AT_ONCE)
        .correlate(None)
    )
    doomed = sa.any_(sa.func.array(some.scalar_subquery()))
    return Statement(
        deep_steps.delete().where(deep_steps.c.id == doomed).returning(deep_steps.c.id)
    )


_in_company = runs.c.company == arg("company")
_this_run = runs.c.id == arg("run_id")
_flag = runs.update().where(_in_company).values(purge_requested=True).returning(runs.c.id)
_FLAG_ONE = Statement(_flag.where(_this_run))
_FLAG_UNFINISHED = Statement(_flag.where(runs.c.ended_at.is_(None)))
_DELETE_COMPANY = _delete_some(deep_steps.c.company == arg("company"))
_DELETE_FLAGGED = _delete_some(runs.c.purge_requested)
_DELETE_OLD = _delete_some(deep_steps.c.created_at < sa.func.now() - seconds(arg("age", sa.Float)))
_UNFLAG = Statement(
    runs.update()
    .where(runs.c.purge_requested, runs.c.ended_at.is_not(None))
    .where(~sa.exists().where(deep_steps.c.run_id == runs.c.id))
    .values(purge_requested=False)
)


async def purge(engine: Engine, caller: Principal, request: PurgeDeepTrace) -> None:
    database = engine.database
    if request.run_id is None:
        await database.all(_FLAG_UNFINISHED, company=caller.company)
        while await database.all(_DELETE_COMPANY, company=caller.company):
            pass
    elif await database.all(_FLAG_ONE, company=caller.company, run_id=request.run_id):
        await sweep(engine)
    else:
        raise not_found("run")


async def sweep(engine: Engine) -> None:
    """Finishes the purges that were waiting for a run to end."""
    while await engine.database.all(_DELETE_FLAGGED):
        pass
    await engine.database.all(_UNFLAG)


async def expire(engine: Engine) -> None:
    await sweep(engine)
    while await engine.database.all(_DELETE_OLD, age=engine.settings.deep_trace_seconds):
        pass
