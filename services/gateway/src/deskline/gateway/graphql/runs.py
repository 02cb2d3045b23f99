"""Runs and their events."""

from collections.abc import AsyncGenerator
from datetime import UTC, datetime
from typing import Any

import strawberry
from graphql import GRAPHQL_MAX_INT
from strawberry import ID

from deskline.contracts import errors, run_events, runs
from deskline.gateway.graphql.context import Info
from deskline.gateway.graphql.cursors import resume_point
from deskline.gateway.graphql.mirror import mirror, resolver, subscription
from deskline.gateway.streams.run_follower import RunFollower

strawberry.enum(runs.RunStatus)


@mirror(errors.Failure)
class Failure:
    pass


@mirror(runs.Run)
class AgentRun:
    pass


@mirror(run_events.RunEvent, omit={"previous", "claim"})
class RunEvent:
    pass


@strawberry.type(description="Pass `ticket` in the query string of `GET /runs/events`.")
class StreamTicket:
    ticket: str
    expires_at: datetime


@strawberry.type
class Query:
    @resolver
    async def run(self, info: Info, id: ID) -> runs.Run | None:
        return await info.context.call(runs.GetRun(id))


@strawberry.type
class Mutation:
    @resolver
    async def cancel_run(self, info: Info, run_id: ID) -> runs.Run:
        """Keeps the text so far. A run that has already ended is returned as it is."""
        return await info.context.call(runs.CancelRun(run_id))

    @resolver
    async def create_stream_ticket(self, info: Info, run_id: ID) -> StreamTicket:
        """Lets an `EventSource`, which can send no header, follow this one run."""
        context = info.context
        if await context.call(runs.GetRun(run_id)) is None:
            raise errors.not_found("run")
        ticket, expires_at = context.gateway.tickets.issue(context.credential, run_id)
        return StreamTicket(ticket=ticket, expires_at=datetime.fromtimestamp(expires_at, UTC))


@strawberry.type
class Subscription:
    @subscription(run_events.RunEvent)
    async def run_events(
        self, info: Info, run_id: ID, conversation_id: ID, after: int | None = None
    ) -> AsyncGenerator[Any, None]:
        """The run's events after a cursor, each once and in order, until the run ends."""
        context = info.context
        start = resume_point(context, after, GRAPHQL_MAX_INT)
        return RunFollower(
            context.gateway, context.caller, run_id, conversation_id, start
        ).batches()
