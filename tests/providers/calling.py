"""Calls an adapter as the engine does, against a loopback server that plays any wire format."""

import json
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

from aiohttp import web

from deskline.chassis.sealing import seal
from deskline.chassis.settings import Settings
from deskline.cli.ports import free_port
from deskline.runs.agents.definitions import ModelDefinition
from deskline.runs.models.protocol import (
    AssistantMessage,
    Prompt,
    ProviderError,
    Response,
    ToolMessage,
    ToolOffer,
    UserMessage,
)

KEY = "dummy-key-1234"
SETTINGS = Settings(secret_key="s" * 32, model_silence_seconds=30, private_hosts=[])
WEATHER = ToolOffer(
    "weather",
    "The weather in a city.",
    {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
)
ASKED = UserMessage("Is it raining?")


@dataclass
class Status:
    """An answer that is not a stream."""

    code: int
    body: object
    headers: dict = field(default_factory=dict)


@dataclass
class Received:
    path: str
    headers: dict
    body: dict


class Server:
    """Gives its `answers` in turn, and then the last again. Items are as in support/model.py."""

    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"
        self.answers, self.requests, self.in_progress = [], [], 0

    def model(self, provider="openai-compatible", name="test-model", **fields):
        usual = {"base_url": self.url, "sealed_key": seal(SETTINGS, KEY)}
        return ModelDefinition("main", provider, name, **usual | fields)

    async def answer(self, request):
        answer = self.answers[min(len(self.requests), len(self.answers) - 1)]
        self.requests.append(Received(request.path, request.headers, await request.json()))
        if isinstance(answer, Status):
            return web.json_response(answer.body, status=answer.code, headers=answer.headers)
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        self.in_progress += 1
        try:
            with suppress(ConnectionError):
                await response.prepare(request)
                for item in answer:
                    if isinstance(item, dict):
                        await response.write(f"data: {json.dumps(item)}\n\n".encode())
                    else:
                        await (response.write(item) if isinstance(item, bytes) else item(request))
        finally:
            self.in_progress -= 1
        return response


@asynccontextmanager
async def open_server():
    port = free_port()
    server, app = Server(port), web.Application()
    app.router.add_post("/{path:.*}", server.answer)
    runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", port).start()
    try:
        yield server
    finally:
        await runner.cleanup()


class Outcome:
    def __init__(self):
        self.written = {"text": "", "reasoning": ""}
        self.response = Response(self._write)
        self.error = None

    def _write(self, kind, text):
        self.written[kind] += text

    @property
    def text(self):
        return self.written["text"]

    @property
    def calls(self):
        return [(call.name, json.loads(call.arguments)) for call in self.response.tool_calls]

    def history(self):
        """The conversation so far, with a result for each call, after a trip through storage."""
        calls = tuple(self.response.tool_calls)
        data = json.loads(json.dumps(self.response.provider_data))
        answer = AssistantMessage(self.text, calls, self.written["reasoning"], data)
        return [ASKED, answer, *(ToolMessage(call.id, call.name, "Sunny") for call in calls)]


async def call_model(providers, model, messages=(ASKED,), outcome=None, **options):
    outcome = outcome or Outcome()
    prompt = Prompt("Be brief.", messages, ASKED.text, **{"step": 1} | options)
    try:
        await providers.adapter(model).respond(prompt, outcome.response)
    except ProviderError as error:
        outcome.error = error
    return outcome


async def succeed(*arguments, **options):
    outcome = await call_model(*arguments, **options)
    if outcome.error:
        raise outcome.error
    return outcome
