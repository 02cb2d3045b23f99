"""What the resolvers for agents, skills and models share: saying which company is meant."""

from collections.abc import Awaitable
from typing import Any, TypeVar

from deskline.contracts.agents import Pages, Place
from deskline.contracts.company import ListCompanies
from deskline.contracts.errors import not_found
from deskline.contracts.wire import Request
from deskline.gateway.graphql.context import Context

T = TypeVar("T")


def own(context: Context, entry_id: str | None = None) -> Place:
    return Place(context.caller.company, context.caller.template, entry_id)


def page(
    context: Context,
    kind: type[Pages[list[list[T]]]],
    place: Place,
    first: int = 1,
    offset: int = 0,
    *,
    inactive: bool = True,
) -> Awaitable[list[T]]:
    """One request serves all the places that a query asks about together."""
    return context.load(_pages, place, kind, first, offset, inactive)


async def _pages(
    context: Context,
    kind: type[Pages[Any]],
    first: int,
    offset: int,
    inactive: bool,
    places: list[Place],
) -> Any:
    return await context.call(kind(places, first, offset, inactive))


async def call_at(context: Context, company_id: str | None, request: Request[T]) -> T:
    """In the caller's company, or for the platform role in the one named."""
    if company_id in (None, context.caller.company):
        return await context.call(request)
    for company in await context.call(ListCompanies(1, id=company_id)):
        return await context.call_in(company, request)
    raise not_found("company")
