"""The adapter for each configured model."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from deskline.chassis.settings import Settings
from deskline.runs.agents.definitions import ModelDefinition
from deskline.runs.models.chat_completions.adapter import ChatCompletions
from deskline.runs.models.connections import Connections
from deskline.runs.models.protocol import Model
from deskline.runs.models.scripted import Echo, Scripted
from deskline.runs.models.sdk.adapter import SDK_PROVIDERS, Clients, ThroughSdk


class Providers:
    def __init__(self, settings: Settings, trusted: Connections, guarded: Connections) -> None:
        self._settings = settings
        self._trusted = trusted
        self._guarded = guarded
        self._sdk_clients = Clients(settings)

    def adapter(self, model: ModelDefinition | None) -> Model:
        if model is None:
            return Echo()
        if model.script:
            return Scripted(model, model.script)
        connections = self._guarded if model.from_api else self._trusted
        if model.provider in SDK_PROVIDERS:
            return ThroughSdk(self._sdk_clients, connections, model)
        return ChatCompletions(self._settings, connections, model)


@asynccontextmanager
async def open_providers(settings: Settings) -> AsyncIterator[Providers]:
    async with (
        aclosing(Connections(settings, guarded=False)) as trusted,
        aclosing(Connections(settings, guarded=True)) as guarded,
    ):
        yield Providers(settings, trusted, guarded)
