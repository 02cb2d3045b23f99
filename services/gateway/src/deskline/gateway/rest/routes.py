"""Every REST route."""

from deskline.gateway.rest import runs
from deskline.gateway.rest.routing import RestRoute

ROUTES: list[RestRoute] = [
    *runs.ROUTES,
]
