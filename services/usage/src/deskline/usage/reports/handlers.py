"""Checks a report's range and adds up its buckets."""

from datetime import UTC, datetime

from deskline.chassis.database import Database
from deskline.contracts.errors import invalid_input
from deskline.contracts.identity import Access, Principal
from deskline.contracts.usage import GetUsageReport, UsageReport, UsageTotals
from deskline.usage.reports import store
from deskline.usage.reports.spans import LONGEST, spans
from deskline.usage.tables import MEASURES

MAX_BUCKETS = 10_000
_YEARS = range(1900, 9000)


async def report(database: Database, caller: Principal, request: GetUsageReport) -> UsageReport:
    start, end = _in_utc("from", request.start), _in_utc("to", request.end)
    if start > end:
        raise invalid_input("`from` is after `to`.")
    if (end - start) / LONGEST[request.period] > MAX_BUCKETS:
        raise invalid_input(
            f"The range has more than {MAX_BUCKETS:,} {request.period}s. "
            "Choose a shorter range or a longer period."
        )
    person = None if Access.ADMIN.allows(caller) else caller.person
    covering = spans(request.period, start, end)
    buckets = await store.buckets(database, caller.company, person, request.period, covering)
    sums = (sum(getattr(bucket.totals, name) for bucket in buckets) for name in MEASURES)
    return UsageReport(UsageTotals(*sums), buckets)


def _in_utc(argument: str, moment: datetime) -> datetime:
    if moment.tzinfo is None:
        raise invalid_input(f"`{argument}` has no time zone. End it with Z or an offset.")
    if moment.year not in _YEARS:
        raise invalid_input(f"`{argument}` must be in the years {_YEARS[0]} to {_YEARS[-1]}.")
    return moment.astimezone(UTC)
