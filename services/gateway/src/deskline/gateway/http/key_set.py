"""The public key with which a host's API verifies tool tokens. It needs no credential."""

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from deskline.chassis.settings import Settings
from deskline.chassis.tool_tokens import ToolTokens


def key_set_route(settings: Settings) -> Route:
    keys = ToolTokens(settings).key_set()

    async def key_set(request: Request) -> JSONResponse:
        return JSONResponse(keys, headers={"Cache-Control": "public, max-age=300"})

    return Route("/.well-known/jwks.json", key_set)
