"""Skills and their versions."""

from typing import Any

import sqlalchemy as sa
from msgspec import Struct, convert

from deskline.chassis.database import Database
from deskline.chassis.sql import Statement, args
from deskline.runs.agents.definitions import SkillVersion
from deskline.runs.agents.versioned import Versioned
from deskline.runs.tables import skill_versions, skills


class SkillDefinition(Struct, frozen=True):
    name: str
    description: str
    document: str
    body_start: int
    """Where the document's front matter ends."""

    @property
    def summary(self) -> dict[str, Any]:
        return {"name": self.name, "description": self.description}


SKILLS = Versioned(SkillDefinition, skills, skill_versions)

_DEFINITION = Statement(
    sa.select(skill_versions.c.definition).filter_by(
        **args(skill_versions, "company", "id", "version")
    )
)


async def body(database: Database, skill: SkillVersion) -> str:
    row = await database.one(_DEFINITION, company=skill.company, id=skill.id, version=skill.version)
    stored = convert(row["definition"], SkillDefinition)
    return stored.document[stored.body_start :].strip()
