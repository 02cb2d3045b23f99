"""A report is one statement, so all of its figures describe one moment."""

from collections.abc import Iterable

import sqlalchemy as sa

from deskline.chassis.database import Database, view
from deskline.chassis.sql import Instant, Statement, arg, rows_of
from deskline.contracts.usage import UsageBucket, UsagePeriod, UsageTotals
from deskline.usage.ledger import measures_of, start_of
from deskline.usage.reports.spans import Span
from deskline.usage.tables import MEASURES, ledger, rollups


def _buckets() -> Statement:
    company, person = arg("company"), arg("person")
    span = rows_of("spans", period=sa.Text, start=Instant, end=Instant)
    whole = (
        sa.select(rollups.c.start, *rollups.c[MEASURES])
        .where(rollups.c.company == company, rollups.c.period == span.c.period)
        .where(rollups.c.scope == sa.case((person.is_(None), "company"), else_="person"))
        .where(rollups.c.scope_id == sa.func.coalesce(person, company))
        .where(rollups.c.start >= span.c.start, rollups.c.start < span.c.end)
        .correlate(span)
    )
    slivers = (
        sa.select(ledger.c.occurred_at, *measures_of(ledger).values())
        .where(ledger.c.company == company, span.c.period.is_(None))
        .where(person.is_(None) | (ledger.c.person == person))
        .where(ledger.c.occurred_at >= span.c.start, ledger.c.occurred_at < span.c.end)
        .correlate(span)
    )
    used = sa.union_all(whole, slivers).lateral("used")
    start = start_of(arg("period"), used.c.start).label("bucket")
    sums = (sa.cast(sa.func.sum(used.c[name]), sa.BigInteger).label(name) for name in MEASURES)
    return Statement(
        sa.select(start, *sums)
        .select_from(span.join(used, sa.true()))
        .group_by(start)
        .order_by(start)
        .limit(arg("most", sa.Integer))
    )


_BUCKETS = _buckets()


async def buckets(
    database: Database,
    company: str,
    person: str | None,
    period: UsagePeriod,
    spans: Iterable[Span],
    most: int,
) -> list[UsageBucket]:
    """For one person, or with None for the whole company. Periods with no usage are left out."""
    rows = await database.all(
        _BUCKETS,
        company=company,
        person=person,
        period=period.value,
        spans=[span._asdict() for span in spans],
        most=most,
    )
    return [UsageBucket(row["bucket"], view(UsageTotals, row)) for row in rows]
