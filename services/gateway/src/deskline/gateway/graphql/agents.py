"""Agents and their versions."""

from typing import Any, get_type_hints

import strawberry
from strawberry import ID, Parent

from deskline.contracts import agents as contract
from deskline.contracts.agents import Place
from deskline.gateway.graphql.context import DEFAULT_PAGE, Info
from deskline.gateway.graphql.mirror import counterpart, mirror, resolver
from deskline.gateway.graphql.places import call_at, own, page

strawberry.enum(contract.ReasoningEffort)

_SETTINGS = get_type_hints(contract.AgentSettings, include_extras=True)


@strawberry.input(description="A field that is left out stays as it is. Null resets it.")
class AgentInput:
    __annotations__ = {name: counterpart(hint) | None for name, hint in _SETTINGS.items()}
    vars().update(dict.fromkeys(_SETTINGS, strawberry.UNSET))

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not strawberry.UNSET}


@mirror(contract.AgentVersion)
class AgentVersion:
    """It never changes. `author` is null for one that the configuration file made."""


@mirror(contract.Agent, omit={"company_id", "template_id"})
class Agent:
    """The version in use. For the `user` role every nullable field is null."""

    @resolver
    @staticmethod
    async def versions(
        agent: Parent[contract.Agent], info: Info, first: int = DEFAULT_PAGE, offset: int = 0
    ) -> list[contract.AgentVersion] | None:
        """Newest first."""
        place = Place(agent.company_id, agent.template_id, agent.id)
        return await page(info.context, contract.ListAgentVersions, place, first, offset)


@strawberry.type
class Query:
    @resolver
    async def agents(
        self, info: Info, first: int = DEFAULT_PAGE, offset: int = 0, include_retired: bool = False
    ) -> list[contract.Agent]:
        """The default one first."""
        context, kind = info.context, contract.ListAgents
        return await page(context, kind, own(context), first, offset, inactive=include_retired)

    @resolver
    async def agent(self, info: Info, id: ID) -> contract.Agent | None:
        found = await page(info.context, contract.ListAgents, own(info.context, id))
        return next(iter(found), None)


@strawberry.type
class Mutation:
    @resolver
    async def create_agent(
        self, info: Info, id: ID, input: AgentInput, company_id: ID | None = None
    ) -> contract.Agent:
        """For admins, as are the other changes to agents."""
        return await call_at(info.context, company_id, contract.CreateAgent(id, input.given()))

    @resolver
    async def update_agent(
        self,
        info: Info,
        id: ID,
        input: AgentInput,
        expected_version: int | None = None,
        company_id: ID | None = None,
    ) -> contract.Agent:
        """Makes a new version. An inherited agent then stops following its template."""
        request = contract.UpdateAgent(id, input.given(), expected_version)
        return await call_at(info.context, company_id, request)

    @resolver
    async def restore_agent(
        self,
        info: Info,
        id: ID,
        version: int,
        expected_version: int | None = None,
        company_id: ID | None = None,
    ) -> contract.Agent:
        """Makes a new version with the settings of an older one."""
        request = contract.RestoreAgent(id, version, expected_version)
        return await call_at(info.context, company_id, request)

    @resolver
    async def retire_agent(
        self, info: Info, id: ID, retired: bool = True, company_id: ID | None = None
    ) -> contract.Agent:
        """It takes no more turns, until this is called with `retired: false`."""
        return await call_at(info.context, company_id, contract.RetireAgent(id, retired))

    @resolver
    async def reset_agent(self, info: Info, id: ID, company_id: ID | None = None) -> contract.Agent:
        """An inherited agent follows its template again."""
        return await call_at(info.context, company_id, contract.ResetAgent(id))
