"""Loads pydantic-ai and a provider's SDK when they are first needed, and keeps the clients."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from cachetools import LRUCache

from deskline.chassis.settings import Settings
from deskline.runs.agents.definitions import ModelDefinition
from deskline.runs.models.connections import Connections
from deskline.runs.models.credentials import api_key
from deskline.runs.models.failures import Failures
from deskline.runs.models.protocol import Model, Prompt, Response

SDK_PROVIDERS = frozenset(
    {"anthropic", "azure", "bedrock", "google", "google-cloud", "mistral", "openai-responses"}
)

_NewCall = Callable[[Failures], Model]


class Clients:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._clients: LRUCache[object, asyncio.Task[_NewCall | str]] = LRUCache(maxsize=256)
        self._importing = asyncio.Lock()  # threads that import one package together can deadlock

    async def new_call(self, connections: Connections, model: ModelDefinition) -> Model:
        key = api_key(self._settings, model)
        identity = model.provider, model.name, model.base_url, model.region, model.from_api, key
        if identity not in self._clients:
            self._clients[identity] = asyncio.create_task(self._load(connections, model, key))
        # Other runs may be waiting for the same client when this one is cancelled.
        loaded = await asyncio.shield(self._clients[identity])
        failures = Failures(model, key)
        if isinstance(loaded, str):
            self._clients.pop(identity, None)
            raise failures.unusable(loaded)
        return loaded(failures)

    async def _load(
        self, connections: Connections, model: ModelDefinition, key: str
    ) -> _NewCall | str:
        """The way to call the model, or the reason that there is none."""

        def load() -> _NewCall:
            from deskline.runs.models.sdk import call, clients

            client = clients.build(self._settings, connections, model, key)
            return partial(call.Call, self._settings, client)

        try:
            async with self._importing:
                return await asyncio.to_thread(load)
        except Exception as error:  # noqa: BLE001 (each SDK has its own)
            return f"{type(error).__name__}: {error}"


@dataclass(frozen=True, slots=True)
class ThroughSdk:
    clients: Clients
    connections: Connections
    model: ModelDefinition

    async def respond(self, prompt: Prompt, response: Response) -> None:
        call = await self.clients.new_call(self.connections, self.model)
        await call.respond(prompt, response)
