"""Models and their availability."""

import strawberry
from strawberry import ID

from deskline.contracts import models as contract
from deskline.gateway.graphql.context import Info
from deskline.gateway.graphql.mirror import mirror, resolver
from deskline.gateway.graphql.places import call_at


@mirror(contract.ModelPrice)
class ModelPrice:
    """Millionths of a US dollar for a million tokens."""


@mirror(contract.Model)
class Model:
    """`available` says that it has what a call needs. Its provider is not asked."""


@strawberry.type
class Query:
    @resolver
    async def models(self, info: Info, company_id: ID | None = None) -> list[contract.Model]:
        """The default one first."""
        return await call_at(info.context, company_id, contract.ListModels())
