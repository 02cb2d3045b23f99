"""The `load_skill` built-in."""

from typing import Any

from deskline.chassis.database import Database
from deskline.contracts.tools import Effect
from deskline.runs.agents.definitions import Agent, SkillVersion
from deskline.runs.skills import store
from deskline.runs.tools.protocol import (
    NotRunError,
    Prepared,
    Tool,
    ToolCaller,
    ToolResult,
    ToolSpec,
)

SPEC = ToolSpec(
    name="load_skill",
    description="Read the full instructions of one of your skills.",
    parameters={
        "type": "object",
        "properties": {"name": {"type": "string", "description": "The skill's name, as listed."}},
        "required": ["name"],
    },
    effect=Effect.READ,
    source="builtin",
    idempotent=True,
)


class LoadSkill:
    spec = SPEC

    def __init__(self, database: Database, skills: tuple[SkillVersion, ...]) -> None:
        self._database = database
        self._skills = skills

    async def prepare(self, arguments: dict[str, Any], caller: ToolCaller) -> Prepared:
        name = self._find(arguments).name
        return Prepared({"name": name}, f"Read the skill {name}")

    async def run(self, prepared: dict[str, Any], caller: ToolCaller) -> ToolResult:
        return ToolResult(await store.body(self._database, self._find(prepared)))

    def _find(self, arguments: dict[str, Any]) -> SkillVersion:
        for skill in self._skills:
            if arguments.get("name") in (skill.name, skill.id):
                return skill
        names = ", ".join(skill.name for skill in self._skills)
        raise NotRunError(f"`name` must be one of your skills: {names}.")


def skill_tools(database: Database, agent: Agent) -> dict[str, Tool]:
    return {SPEC.name: LoadSkill(database, agent.skills)} if agent.skills else {}
