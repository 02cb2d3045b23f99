"""The tools that an agent may use for someone. The same list is offered, shown and enforced."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from hashlib import sha256

import msgspec

from deskline.contracts.errors import not_found
from deskline.contracts.identity import Principal, Role
from deskline.contracts.tools import ListTools, ToolView
from deskline.runs.agents import store as agents
from deskline.runs.agents.definitions import Agent
from deskline.runs.calling.questions import AskQuestions
from deskline.runs.engine.engine import Engine
from deskline.runs.engine.state import ClaimedRun
from deskline.runs.models.protocol import ToolOffer
from deskline.runs.skills.tool import SPEC as LOAD_SKILL
from deskline.runs.skills.tool import skill_tools
from deskline.runs.tools.protocol import Tool, ToolSpec

ASK_QUESTIONS = AskQuestions()


async def tools_for(engine: Engine, agent: Agent, role: Role) -> dict[str, Tool]:
    globs = agent.definition.tools
    tools = await engine.toolbox.tools(agent.tool_sources, globs) | skill_tools(
        engine.database, agent
    )
    if any(fnmatchcase(ASK_QUESTIONS.spec.name, glob) for glob in globs):
        tools[ASK_QUESTIONS.spec.name] = ASK_QUESTIONS
    # In a fixed order, because a provider's prompt cache depends on it.
    return {
        name: tools[name]
        for name in sorted(tools)
        if (roles := tools[name].spec.roles) is None or role in roles
    }


async def still_permitted(
    engine: Engine, run: ClaimedRun, tools: dict[str, Tool]
) -> dict[str, Tool]:
    """A run keeps its agent's version, but not a tool that the agent has lost since."""
    now = await agents.current(engine.database, run.company, run.template, run.agent_id)
    globs = (*now.definition.tools, LOAD_SKILL.name) if now else ()
    return {name: tool for name, tool in tools.items() if any(fnmatchcase(name, g) for g in globs)}


def offers(tools: Mapping[str, Tool]) -> list[ToolOffer]:
    specs = (tool.spec for tool in tools.values())
    return [ToolOffer(spec.name, spec.description, spec.parameters) for spec in specs]


def fingerprint(spec: ToolSpec) -> str:
    """Differs when a call that was approved for one would not be the same call on the other."""
    essence = spec.source, spec.revision, spec.effect, spec.idempotent, spec.parameters
    return sha256(msgspec.json.encode(essence, order="sorted")).hexdigest()[:32]


async def list_tools(engine: Engine, caller: Principal, request: ListTools) -> list[ToolView]:
    agent = await agents.current(engine.database, caller.company, caller.template, request.agent_id)
    if agent is None:
        raise not_found("agent")
    tools = await tools_for(engine, agent, caller.role)
    return [
        ToolView(s.name, s.description, s.parameters, s.effect.value, s.source, s.idempotent)
        for s in (tool.spec for tool in tools.values())
    ]
