"""Agents as the configuration defines them and as other services ask about them."""

from collections.abc import Sequence

from deskline.chassis.database import Database, connect
from deskline.chassis.settings import Settings, StartupError
from deskline.contracts.config import Configuration
from deskline.contracts.identity import Principal
from deskline.contracts.runs import HasAgent
from deskline.runs.agents import store
from deskline.runs.agents.definitions import AgentDefinition, agent_from, model_from
from deskline.runs.tables import MIGRATIONS

_IMPLIED_AGENTS = {"assistant": AgentDefinition()}


async def has_agent(database: Database, caller: Principal, request: HasAgent) -> bool:
    return await store.current(database, caller.company, caller.template, request.id) is not None


async def configure(settings: Settings, configurations: Sequence[Configuration]) -> None:
    async with connect(settings, "runs", MIGRATIONS) as database:
        for config in configurations:
            if template := config.company.inherits:
                _require_models(config, await _models_of(database, template, configurations))
        for config in sorted(configurations, key=lambda config: not config.company.template):
            company = config.company
            agents = {agent.id: agent_from(agent) for agent in config.agent}
            if not agents and not company.inherits:
                agents = _IMPLIED_AGENTS
            await store.configure(database, company.id, [*map(model_from, config.model)], agents)


async def _models_of(
    database: Database, template: str, configurations: Sequence[Configuration]
) -> list[str]:
    for config in configurations:
        if config.company.id == template:
            return [model.id for model in config.model]
    return await store.model_ids(database, template)


def _require_models(config: Configuration, inherited: Sequence[str]) -> None:
    known = {*inherited, *(model.id for model in config.model)}
    for agent in config.agent:
        if agent.model is not None and agent.model not in known:
            raise StartupError(
                f"Agent {agent.id!r} of {config.company.id!r} has model = {agent.model!r}, "
                f"but neither that company nor its template has a [[model]] with that id."
            )
