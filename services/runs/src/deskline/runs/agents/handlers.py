"""Agents as the configuration defines them and as other services ask about them."""

from collections.abc import Sequence

from deskline.chassis.database import Database, connect
from deskline.chassis.settings import Settings, StartupError
from deskline.contracts.config import Configuration
from deskline.contracts.identity import Principal
from deskline.contracts.runs import HasAgent
from deskline.runs.agents import store
from deskline.runs.agents.definitions import AgentDefinition, agent_from, model_from
from deskline.runs.inference import store as models
from deskline.runs.tables import MIGRATIONS

_IMPLIED_AGENTS = {"assistant": AgentDefinition()}


async def has_agent(database: Database, caller: Principal, request: HasAgent) -> bool:
    return await store.current(database, caller.company, caller.template, request.id) is not None


async def configure(settings: Settings, configurations: Sequence[Configuration]) -> None:
    async with connect(settings, "runs", MIGRATIONS) as database:
        for config in sorted(configurations, key=lambda config: not config.company.template):
            company = config.company
            agents = {agent.id: agent_from(agent) for agent in config.agent}
            if not agents and not company.inherits:
                agents = _IMPLIED_AGENTS
            if company.inherits:
                await _require_inherited_models(database, company.inherits, config)
            await store.configure(database, config)
            await models.configure(database, company.id, [*map(model_from, config.model)])
            await store.AGENTS.configure(database, company.id, agents)


async def _require_inherited_models(
    database: Database, template: str, config: Configuration
) -> None:
    known = {
        *(m.definition.id for m in await models.listed(database, template, None)),
        *(model.id for model in config.model),
    }
    for agent in config.agent:
        if agent.model is not None and agent.model not in known:
            raise StartupError(
                f"Agent {agent.id!r} of {config.company.id!r} has model = {agent.model!r}, "
                f"but neither that company nor its template has a [[model]] with that id."
            )
