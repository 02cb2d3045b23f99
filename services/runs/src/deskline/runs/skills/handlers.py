"""Reading and editing skills."""

import asyncio

from msgspec import convert

from deskline.chassis.requests import Handler
from deskline.contracts import skills as contract
from deskline.contracts.errors import invalid_input
from deskline.contracts.identity import Principal
from deskline.contracts.skills import RegistrySkill, Skill, SkillVersion
from deskline.runs.agents.catalog import Catalog
from deskline.runs.agents.shelf import Shelf, shown
from deskline.runs.agents.versioned import Entry
from deskline.runs.skills import registry
from deskline.runs.skills.document import SkillDefinition, parse
from deskline.runs.skills.store import SKILLS


async def list_registry(
    catalog: Catalog, caller: Principal, request: contract.ListRegistrySkills
) -> list[RegistrySkill]:
    shipped = await asyncio.to_thread(registry.shipped)
    return convert([*shipped.values()], list[RegistrySkill], from_attributes=True)


async def list_skills(
    catalog: Catalog, caller: Principal, request: contract.ListSkills
) -> list[list[Skill]]:
    pages = await Shelf(catalog, SKILLS, caller).listing(request)
    return [[convert(shown(each, place), Skill) for each in page] for place, page in pages]


async def list_versions(
    catalog: Catalog, caller: Principal, request: contract.ListSkillVersions
) -> list[list[SkillVersion]]:
    pages = await Shelf(catalog, SKILLS, caller).history(request)
    return [[convert(shown(each, place), SkillVersion) for each in page] for place, page in pages]


async def create(catalog: Catalog, caller: Principal, request: contract.CreateSkill) -> Skill:
    shelf, skill = Shelf(catalog, SKILLS, caller), await asyncio.to_thread(parse, request.document)
    return _skill(shelf, await shelf.create(skill.id, skill))


async def install(catalog: Catalog, caller: Principal, request: contract.InstallSkill) -> Skill:
    shelf = Shelf(catalog, SKILLS, caller)
    skill = await asyncio.to_thread(registry.find, request.id)
    return _skill(shelf, await shelf.create(skill.id, skill))


async def update(catalog: Catalog, caller: Principal, request: contract.UpdateSkill) -> Skill:
    shelf, skill = Shelf(catalog, SKILLS, caller), await asyncio.to_thread(parse, request.document)

    async def edit(before: SkillDefinition) -> SkillDefinition:
        if skill.id != before.id:
            raise invalid_input(
                f"This document's `name` makes it the skill {skill.id!r}, not {before.id!r}. "
                "Keep the name, or create a new skill."
            )
        return skill

    return _skill(shelf, await shelf.revise(request.id, request.expected_version, edit))


async def activate(catalog: Catalog, caller: Principal, request: contract.ActivateSkill) -> Skill:
    shelf = Shelf(catalog, SKILLS, caller)
    return _skill(shelf, await shelf.switch(request.id, active=True, version=request.version))


async def deactivate(
    catalog: Catalog, caller: Principal, request: contract.DeactivateSkill
) -> Skill:
    shelf = Shelf(catalog, SKILLS, caller)
    return _skill(shelf, await shelf.switch(request.id, active=False))


async def reset(catalog: Catalog, caller: Principal, request: contract.ResetSkill) -> Skill:
    shelf = Shelf(catalog, SKILLS, caller)
    return _skill(shelf, await shelf.reset(request.id))


def _skill(shelf: Shelf[SkillDefinition], entry: Entry[SkillDefinition]) -> Skill:
    return convert(shown(entry, shelf.place(entry.id)), Skill)


HANDLERS: list[Handler[Catalog]] = [
    list_registry,
    list_skills,
    list_versions,
    create,
    install,
    update,
    activate,
    deactivate,
    reset,
]
