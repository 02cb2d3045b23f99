"""Every REST route."""

from deskline.gateway.rest import agents, inference, runs, skills
from deskline.gateway.rest.routing import RestRoute

ROUTES: list[RestRoute] = [
    *agents.ROUTES,
    *inference.ROUTES,
    *runs.ROUTES,
    *skills.ROUTES,
]
