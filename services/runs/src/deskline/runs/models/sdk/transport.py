"""Carries the SDKs' requests on our connections, and so under our guard, proxy and time-outs."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from contextvars import ContextVar

import aiohttp
import httpx2

from deskline.chassis.settings import KIB, MIB
from deskline.runs.models.connections import Connections

# The SDKs keep all that they read, so a body that never ends is cut off.
_MAX_REPLY_BYTES = 64 * MIB
_MAX_ERROR_BYTES = 64 * KIB
_FRAMING = {"host", "connection", "content-length", "accept-encoding", "content-encoding"}
_PROTOCOL = {"accept", "content-type", "user-agent", "anthropic-version", "anthropic-beta"}

_open_answers: ContextVar[AsyncExitStack] = ContextVar("open_answers")


@asynccontextmanager
async def hanging_up() -> AsyncIterator[None]:
    """Around each call. Google's SDK leaves an abandoned stream open, and the model writing."""
    async with AsyncExitStack() as answers:
        token = _open_answers.set(answers)
        try:
            yield
        finally:
            _open_answers.reset(token)


class Transport(httpx2.AsyncBaseTransport):
    def __init__(self, connections: Connections, key: str) -> None:
        self._connections = connections
        self._key = key

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        headers = {
            name: value for name, value in request.headers.items() if self._sends(name, value)
        }
        sending = self._connections.request(
            request.method, str(request.url), headers, await request.aread()
        )
        answer = await _open_answers.get().enter_async_context(sending)
        received = [
            (name, value)
            for name, value in answer.raw_headers
            if name.decode().lower() not in _FRAMING
        ]
        return httpx2.Response(answer.status, headers=received, stream=_Body(answer))

    def _sends(self, name: str, value: str) -> bool:
        if self._connections.guarded:  # SDKs add headers from the operator's environment
            return name in _PROTOCOL or value in (self._key, f"Bearer {self._key}")
        return name not in _FRAMING


class _Body(httpx2.AsyncByteStream):
    def __init__(self, answer: aiohttp.ClientResponse) -> None:
        self._answer = answer
        self._unread = _MAX_REPLY_BYTES if answer.status == 200 else _MAX_ERROR_BYTES

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self

    async def __anext__(self) -> bytes:
        block = await self._answer.content.readany() if self._unread > 0 else b""
        if not block:
            raise StopAsyncIteration
        self._unread -= len(block)
        return block
