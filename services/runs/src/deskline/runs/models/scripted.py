"""Models that need no server: a script of replies, and the echo."""

import asyncio
import re

import msgspec

from deskline.contracts.config import Script, ScriptedReply
from deskline.contracts.parts import TextKind
from deskline.runs.agents.definitions import ModelDefinition
from deskline.runs.models.failures import Failures
from deskline.runs.models.protocol import Prompt, ProviderError, Response, ToolCall, ToolMessage

_TOKEN = re.compile(r"\S+\s*|\s+")
_ECHO_TOKENS_PER_SECOND = 100
_ECHO_PACED_TOKENS = 50


class Scripted:
    def __init__(self, model: ModelDefinition, script: Script) -> None:
        self._model = model
        self._script = script

    async def respond(self, prompt: Prompt, response: Response) -> None:
        reply = self._choose(prompt)
        await asyncio.sleep(reply.delay)
        await _play(response, "reasoning", _TOKEN.findall(reply.reasoning), reply.tokens_per_second)
        text = reply.text.replace("{result}", _last_result(prompt))
        await _play(response, "text", _TOKEN.findall(text), reply.tokens_per_second)
        if (error := reply.error) and prompt.attempt <= (error.attempts or prompt.attempt):
            failures = Failures(self._model)
            raise failures.refused(error.status, error.message, retry_after=error.retry_after)
        response.tool_calls += [
            ToolCall("", call.name, msgspec.json.encode(call.arguments).decode())
            for call in reply.tool_calls
        ]

    def _choose(self, prompt: Prompt) -> ScriptedReply:
        said = prompt.said.casefold()
        for reply in self._script.reply:
            if reply.step == prompt.step and reply.when.casefold() in said:
                return reply
        raise ProviderError(
            f"The script of the model {self._model.id!r} has no [[reply]] for this message "
            f"at step {prompt.step}.",
            retryable=False,
            billable=False,
        )


class Echo:
    """Answers when no model is configured. Its first words are paced, to show the streaming."""

    async def respond(self, prompt: Prompt, response: Response) -> None:
        text = f"You said: {prompt.said}"
        paced = _TOKEN.findall(text[: 10 * _ECHO_PACED_TOKENS])[:_ECHO_PACED_TOKENS]
        await _play(response, "text", paced, _ECHO_TOKENS_PER_SECOND)
        if rest := text[sum(map(len, paced)) :]:
            response.write("text", rest)


def _last_result(prompt: Prompt) -> str:
    return next((m.text for m in reversed(prompt.messages) if isinstance(m, ToolMessage)), "")


async def _play(response: Response, kind: TextKind, tokens: list[str], per_second: float) -> None:
    clock = asyncio.get_running_loop().time
    started = clock()
    for index, token in enumerate(tokens):
        if per_second:
            await asyncio.sleep(started + index / per_second - clock())
        response.write(kind, token)
