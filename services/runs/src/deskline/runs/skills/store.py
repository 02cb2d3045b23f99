"""Skills and their versions."""

import sqlalchemy as sa
from msgspec import convert

from deskline.chassis.database import Database
from deskline.chassis.sql import Statement, args
from deskline.runs.agents.definitions import SkillVersion
from deskline.runs.agents.versioned import Versioned
from deskline.runs.skills.document import SkillDefinition
from deskline.runs.tables import skill_versions, skills

SKILLS = Versioned("skill", SkillDefinition, skills, skill_versions)

_DEFINITION = Statement(
    sa.select(skill_versions.c.definition).filter_by(
        **args(skill_versions, "company", "id", "version")
    )
)


async def body(database: Database, skill: SkillVersion) -> str:
    row = await database.one(_DEFINITION, company=skill.company, id=skill.id, version=skill.version)
    return convert(row["definition"], SkillDefinition).body
