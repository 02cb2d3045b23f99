"""Usage."""

from datetime import datetime
from typing import Annotated

import strawberry

from deskline.contracts import usage
from deskline.gateway.graphql.context import Info
from deskline.gateway.graphql.mirror import mirror, resolver

strawberry.enum(usage.UsagePeriod)


@mirror(usage.UsageTotals)
class UsageTotals:
    """`inputTokens` includes the cached ones. An event is one model call."""


@mirror(usage.UsageBucket)
class UsageBucket:
    """One period, in UTC, in which something was used."""


@mirror(usage.UsageReport)
class UsageReport:
    pass


@strawberry.type
class Query:
    @resolver
    async def usage_report(
        self,
        info: Info,
        period: usage.UsagePeriod,
        start: Annotated[datetime, strawberry.argument(name="from")],
        end: Annotated[datetime, strawberry.argument(name="to")],
    ) -> usage.UsageReport:
        """The caller's usage, or for an admin the company's, up to but not including `to`."""
        return await info.context.call(usage.GetUsageReport(period, start, end))
