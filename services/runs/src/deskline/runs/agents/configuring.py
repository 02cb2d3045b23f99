"""Stores the configuration files' models, skills and agents."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from deskline.chassis.database import Database, connect
from deskline.chassis.settings import Settings, StartupError
from deskline.contracts.config import Configuration
from deskline.contracts.errors import DesklineError, invalid_input
from deskline.runs.agents import store
from deskline.runs.agents.checking import check
from deskline.runs.agents.definitions import AgentDefinition, agent_from, model_from
from deskline.runs.inference import store as models
from deskline.runs.skills import registry
from deskline.runs.skills.document import SkillDefinition, parse
from deskline.runs.skills.store import SKILLS
from deskline.runs.tables import MIGRATIONS

_IMPLIED_AGENTS = {"assistant": AgentDefinition()}


async def configure(settings: Settings, configurations: Sequence[Configuration]) -> None:
    async with connect(settings, "runs", MIGRATIONS) as database:
        for config in sorted(configurations, key=lambda config: not config.company.template):
            company, skills = config.company.id, _skills(config)
            agents = await _agents(settings, database, config, skills)
            await store.configure(database, config)
            await models.configure(database, company, [*map(model_from, config.model)])
            await SKILLS.configure(database, company, skills)
            await store.AGENTS.configure(database, company, agents)


def _skills(config: Configuration) -> dict[str, SkillDefinition]:
    skills: dict[str, SkillDefinition] = {}
    for number, entry in enumerate(config.skill, 1):
        with _blaming(f"[[skill]] number {number}", config):
            skill = registry.find(entry.registry) if entry.registry else parse(entry.document or "")
            if skills.setdefault(skill.id, skill) is not skill:
                raise invalid_input(f"An earlier skill is also called {skill.id!r}.")
    return skills


async def _agents(
    settings: Settings, database: Database, config: Configuration, skills: Iterable[str]
) -> dict[str, AgentDefinition]:
    known_models, known_skills = {model.id for model in config.model}, {*skills}
    if template := config.company.inherits:
        known_models.update(await models.ids(database, template, None))
        known_skills.update(await SKILLS.ids(database, template, None))
    agents = {entry.id: agent_from(entry) for entry in config.agent}
    for agent_id, agent in agents.items():
        with _blaming(f"Agent {agent_id!r}", config):
            check(settings, agent, known_models, known_skills)
    return agents if agents or template else _IMPLIED_AGENTS


@contextmanager
def _blaming(entry: str, config: Configuration) -> Iterator[None]:
    try:
        yield
    except DesklineError as error:
        raise StartupError(f"{entry} of the company {config.company.id!r}: {error}") from None
