"""The adapter for each configured model."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiohttp

from deskline.chassis.settings import Settings
from deskline.runs.agents.definitions import ModelDefinition
from deskline.runs.models.openai_chat import OpenAIChat
from deskline.runs.models.protocol import Model
from deskline.runs.models.scripted import Echo, Scripted

_CONNECT_SECONDS = 10
_IDLE_CONNECTION_SECONDS = 4  # common model servers close theirs after five


class Providers:
    def __init__(self, http: aiohttp.ClientSession) -> None:
        self._http = http

    def adapter(self, model: ModelDefinition | None) -> Model:
        if model is None:
            return Echo()
        if model.script:
            return Scripted(model.id, model.script)
        return OpenAIChat(self._http, model)


@asynccontextmanager
async def open_providers(settings: Settings) -> AsyncIterator[Providers]:
    async with aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_IDLE_CONNECTION_SECONDS),
        timeout=aiohttp.ClientTimeout(
            sock_connect=_CONNECT_SECONDS, sock_read=settings.model_silence_seconds
        ),
        cookie_jar=aiohttp.DummyCookieJar(),  # one company's call must not shape another's
    ) as http:
        yield Providers(http)
