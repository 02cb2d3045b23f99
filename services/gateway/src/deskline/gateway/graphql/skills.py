"""Skills, their versions, and the registry."""

import strawberry
from strawberry import ID, Parent

from deskline.contracts import skills as contract
from deskline.contracts.agents import Place
from deskline.gateway.graphql.context import DEFAULT_PAGE, Info
from deskline.gateway.graphql.mirror import mirror, resolver
from deskline.gateway.graphql.places import call_at, own, page


@mirror(contract.RegistrySkill)
class RegistrySkill:
    """A skill that ships with the server. `installSkill` copies it into a company."""


@mirror(contract.SkillVersion)
class SkillVersion:
    """It never changes. `author` is null for one that the configuration file made."""


@mirror(contract.Skill, omit={"company_id", "template_id"})
class Skill:
    """The version in use. `document` is its SKILL.md."""

    @resolver
    @staticmethod
    async def versions(
        skill: Parent[contract.Skill], info: Info, first: int = DEFAULT_PAGE, offset: int = 0
    ) -> list[contract.SkillVersion]:
        """Newest first."""
        place = Place(skill.company_id, skill.template_id, skill.id)
        return await page(info.context, contract.ListSkillVersions, place, first, offset)


@strawberry.type
class Query:
    @resolver
    async def skills(
        self, info: Info, first: int = DEFAULT_PAGE, offset: int = 0
    ) -> list[contract.Skill]:
        return await page(info.context, contract.ListSkills, own(info.context), first, offset)

    @resolver
    async def skill(self, info: Info, id: ID) -> contract.Skill | None:
        found = await page(info.context, contract.ListSkills, own(info.context, id))
        return next(iter(found), None)

    @resolver
    async def skill_registry(self, info: Info) -> list[contract.RegistrySkill]:
        return await info.context.call(contract.ListRegistrySkills())


@strawberry.type
class Mutation:
    @resolver
    async def create_skill(
        self, info: Info, document: str, company_id: ID | None = None
    ) -> contract.Skill:
        """For admins, as are the other changes to skills. Its id comes from its `name`."""
        return await call_at(info.context, company_id, contract.CreateSkill(document))

    @resolver
    async def install_skill(
        self, info: Info, id: ID, company_id: ID | None = None
    ) -> contract.Skill:
        """Copies a skill from the registry."""
        return await call_at(info.context, company_id, contract.InstallSkill(id))

    @resolver
    async def update_skill(
        self,
        info: Info,
        id: ID,
        document: str,
        expected_version: int | None = None,
        company_id: ID | None = None,
    ) -> contract.Skill:
        """Makes a new version, which becomes the one in use."""
        request = contract.UpdateSkill(id, document, expected_version)
        return await call_at(info.context, company_id, request)

    @resolver
    async def activate_skill(
        self, info: Info, id: ID, version: int | None = None, company_id: ID | None = None
    ) -> contract.Skill:
        """Turns it on. With `version`, that becomes the one in use."""
        return await call_at(info.context, company_id, contract.ActivateSkill(id, version))

    @resolver
    async def deactivate_skill(
        self, info: Info, id: ID, company_id: ID | None = None
    ) -> contract.Skill:
        """Later runs are not offered it."""
        return await call_at(info.context, company_id, contract.DeactivateSkill(id))

    @resolver
    async def reset_skill(self, info: Info, id: ID, company_id: ID | None = None) -> contract.Skill:
        """An inherited skill follows its template again."""
        return await call_at(info.context, company_id, contract.ResetSkill(id))
