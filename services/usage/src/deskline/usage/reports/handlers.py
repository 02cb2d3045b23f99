"""Checks a report's range and adds up its buckets."""

from datetime import UTC, datetime

from deskline.chassis.database import Database
from deskline.contracts.errors import invalid_input
from deskline.contracts.identity import Access, Principal
from deskline.contracts.usage import GetUsageReport, UsageReport, UsageTotals
from deskline.usage.reports import store
from deskline.usage.reports.spans import spans
from deskline.usage.tables import MEASURES

MAX_BUCKETS = 10_000
_EARLIEST, _LATEST = datetime(1970, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)


async def report(database: Database, caller: Principal, request: GetUsageReport) -> UsageReport:
    start, end = _in_utc("from", request.start), _in_utc("to", request.end)
    if request.start > request.end:
        raise invalid_input("`from` is after `to`.")
    person = None if Access.ADMIN.allows(caller) else caller.person
    covering = spans(request.period, start, end)
    buckets = await store.buckets(
        database, caller.company, person, request.period, covering, MAX_BUCKETS + 1
    )
    if len(buckets) > MAX_BUCKETS:
        raise invalid_input(
            f"The range has usage in more than {MAX_BUCKETS:,} {request.period}s. "
            "Choose a shorter range or a longer period."
        )
    sums = (sum(getattr(bucket.totals, name) for bucket in buckets) for name in MEASURES)
    return UsageReport(UsageTotals(*sums), buckets)


def _in_utc(argument: str, moment: datetime) -> datetime:
    if moment.tzinfo is None:
        raise invalid_input(f"`{argument}` has no time zone. End it with Z or an offset.")
    # The years 1 and 9999 are how clients ask for all time, and arithmetic on them overflows.
    return min(max(moment, _EARLIEST), _LATEST).astimezone(UTC)
