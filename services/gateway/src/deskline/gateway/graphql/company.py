"""Companies, people and API keys."""

from datetime import datetime

import strawberry
from strawberry import ID, Parent

from deskline.contracts import company as contract
from deskline.contracts.identity import Role
from deskline.gateway.graphql.context import DEFAULT_PAGE, Context, Info
from deskline.gateway.graphql.mirror import mirror, resolver

strawberry.enum(Role, name="AccessRole")


@mirror(contract.Person)
class Person:
    """Someone whom a token has named, as last seen."""


@mirror(contract.ApiKey)
class ApiKey:
    """`hint` is the end of the secret, to tell keys apart by."""


@mirror(contract.NewApiKey)
class NewApiKey:
    """`secret` is shown this once and is not stored."""


@mirror(contract.Company)
class Company:
    @resolver
    @staticmethod
    async def people(
        company: Parent[contract.Company], info: Info, first: int = DEFAULT_PAGE, offset: int = 0
    ) -> list[contract.Person]:
        return await info.context.load(_people, company.id, first, offset)

    @resolver
    @staticmethod
    async def api_keys(
        company: Parent[contract.Company], info: Info, first: int = DEFAULT_PAGE, offset: int = 0
    ) -> list[contract.ApiKey] | None:
        """For admins."""
        return await info.context.load(_api_keys, company.id, first, offset)


async def _people(
    context: Context, first: int, offset: int, companies: list[str]
) -> list[list[contract.Person]]:
    pages = await context.call(contract.ListPeople(companies, first, offset))
    return [pages[company] for company in companies]


async def _api_keys(
    context: Context, first: int, offset: int, companies: list[str]
) -> list[list[contract.ApiKey]]:
    pages = await context.call(contract.ListApiKeys(companies, first, offset))
    return [pages[company] for company in companies]


@strawberry.type
class Query:
    @resolver
    async def companies(
        self, info: Info, first: int = DEFAULT_PAGE, offset: int = 0
    ) -> list[contract.Company]:
        """Every company for the platform role, and otherwise the caller's own."""
        return await info.context.call(contract.ListCompanies(first, offset))

    @resolver
    async def company(self, info: Info, id: ID | None = None) -> contract.Company | None:
        """With no id, the caller's own."""
        wanted = info.context.caller.company if id is None else id
        return next(iter(await info.context.call(contract.ListCompanies(1, id=wanted))), None)


@strawberry.type
class Mutation:
    @resolver
    async def create_api_key(
        self, info: Info, name: str, role: Role = Role.USER, expires_at: datetime | None = None
    ) -> contract.NewApiKey:
        """For admins. The key acts as a person of its own in the caller's company."""
        return await info.context.call(contract.CreateApiKey(name, role, expires_at))

    @resolver
    async def revoke_api_key(self, info: Info, id: ID) -> contract.ApiKey:
        return await info.context.call(contract.RevokeApiKey(id))
