"""Skills, their versions, and the registry of those that ship with the server."""

from datetime import datetime

from msgspec import Struct

from deskline.contracts.agents import Pages
from deskline.contracts.identity import Access
from deskline.contracts.wire import Id, Request, request


class RegistrySkill(Struct, frozen=True):
    id: Id
    name: str
    description: str
    document: str


class SkillVersion(RegistrySkill, frozen=True):
    version: int
    inherited: bool
    author: Id | None
    created_at: datetime


class Skill(SkillVersion, frozen=True):
    active: bool
    company_id: Id
    template_id: Id | None


@request("runs.list-registry-skills", Access.READ_OWN)
class ListRegistrySkills(Request[list[RegistrySkill]]):
    pass


@request("runs.list-skills", Access.READ_COMPANY)
class ListSkills(Pages[list[list[Skill]]]):
    pass


@request("runs.list-skill-versions", Access.READ_COMPANY)
class ListSkillVersions(Pages[list[list[SkillVersion]]]):
    pass


@request("runs.create-skill", Access.ADMIN)
class CreateSkill(Request[Skill]):
    document: str


@request("runs.install-skill", Access.ADMIN)
class InstallSkill(Request[Skill]):
    id: str


@request("runs.update-skill", Access.ADMIN)
class UpdateSkill(Request[Skill]):
    id: str
    document: str
    expected_version: int | None


@request("runs.activate-skill", Access.ADMIN)
class ActivateSkill(Request[Skill]):
    id: str
    version: int | None


@request("runs.deactivate-skill", Access.ADMIN)
class DeactivateSkill(Request[Skill]):
    id: str


@request("runs.reset-skill", Access.ADMIN)
class ResetSkill(Request[Skill]):
    id: str
