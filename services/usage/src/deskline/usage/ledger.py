"""Model calls go into the ledger, and into the rollups in the same statement."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from deskline.chassis.database import Database
from deskline.chassis.sql import Statement, rows_of
from deskline.contracts.usage import ModelCalled, UsagePeriod
from deskline.usage.tables import MEASURES, ledger, rollups


def measures_of(calls: sa.FromClause) -> dict[str, sa.ColumnElement[Any]]:
    """What one ledger row adds to each of the rollups' measures."""
    counts = {
        "event_count": sa.literal_column("1"),
        "estimated_event_count": sa.cast(calls.c.estimated, sa.Integer),
        "unpriced_event_count": sa.cast(calls.c.unpriced, sa.Integer),
    }
    return {name: counts[name] if name in counts else calls.c[name] for name in MEASURES}


def start_of(period: Any, moment: Any) -> sa.ColumnElement[Any]:
    return sa.func.date_trunc(period, moment, sa.literal_column("'UTC'"))


def _record() -> Statement:
    """Only rows that are new to the ledger are added up, so a repeated fact changes nothing.

    Rows are written in key order, which keeps two replicas from deadlocking.
    """
    calls = rows_of("calls", **{column.name: column.type for column in ledger.c})
    new = (
        insert(ledger)
        .from_select(ledger.c.keys(), sa.select(calls).order_by(calls.c.call_id))
        .on_conflict_do_nothing()
        .returning(ledger)
        .cte("new")
    )
    scopes = sa.values(sa.column("scope", sa.Text), name="scopes", literal_binds=True)
    scopes = scopes.data([("company",), ("person",), ("agent",)])
    periods = sa.values(sa.column("period", sa.Text), name="periods", literal_binds=True)
    periods = periods.data([(period.value,) for period in UsagePeriod])
    scope_id = sa.case(
        {"person": new.c.person, "agent": new.c.agent_id}, value=scopes.c.scope, else_=new.c.company
    )
    key = [
        new.c.company,
        scopes.c.scope,
        scope_id.label("scope_id"),
        periods.c.period,
        start_of(periods.c.period, new.c.occurred_at).label("start"),
    ]
    sums = (
        sa.select(*key, *map(sa.func.sum, measures_of(new).values()))
        .select_from(new.join(scopes, sa.true()).join(periods, sa.true()))
        .group_by(*key)
        .order_by(*key)
    )
    add = insert(rollups).from_select(rollups.c.keys(), sums)
    return Statement(
        add.on_conflict_do_update(
            constraint=rollups.primary_key,
            set_={name: rollups.c[name] + add.excluded[name] for name in MEASURES},
        )
    )


_RECORD = _record()


async def record(database: Database, calls: list[ModelCalled]) -> None:
    await database.all(_RECORD, calls=calls)
