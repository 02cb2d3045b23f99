"""The skills that ship with the server, one document each in `library`."""

from functools import cache
from pathlib import Path

from deskline.contracts.errors import Code, DesklineError
from deskline.runs.skills.document import SkillDefinition, parse


@cache
def shipped() -> dict[str, SkillDefinition]:
    files = sorted((Path(__file__).parent / "library").glob("*.md"))
    skills = (parse(file.read_text(encoding="utf-8")) for file in files)
    return {skill.id: skill for skill in skills}


def find(skill_id: str) -> SkillDefinition:
    if skill_id not in shipped():
        known = ", ".join(shipped())
        raise DesklineError(Code.NOT_FOUND, f"The registry has no such skill. It has {known}.")
    return shipped()[skill_id]
