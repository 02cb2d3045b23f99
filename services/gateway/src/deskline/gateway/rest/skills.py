"""The skill registry."""

from deskline.contracts.skills import ListRegistrySkills, RegistrySkill
from deskline.gateway.graphql.context import Context
from deskline.gateway.rest.routing import route


@route("GET", "/skills/registry")
async def get_skill_registry(context: Context) -> list[RegistrySkill]:
    """The skills that ship with the server."""
    return await context.call(ListRegistrySkills())


ROUTES = [get_skill_registry]
