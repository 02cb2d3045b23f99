"""A company's team."""

from deskline.contracts.agents import Agent, ListAgents
from deskline.contracts.errors import not_found
from deskline.contracts.identity import Access
from deskline.gateway.graphql.context import Context
from deskline.gateway.graphql.places import own, page
from deskline.gateway.rest.routing import route


@route("GET", "/team/{agentId}")
async def get_agent(context: Context, agent_id: str) -> Agent:
    """An agent, as of its version in use."""
    Access.READ_COMPANY.require(context.caller)
    for agent in await page(context, ListAgents, own(context, agent_id)):
        return agent
    raise not_found("agent")


ROUTES = [get_agent]
