"""The OpenAI chat completions protocol, read with as little work per token as Python allows."""

import asyncio
import json
import os
import urllib.request
from collections import defaultdict
from contextlib import suppress
from functools import cache
from typing import Any, assert_never
from urllib.parse import urlsplit

import aiohttp
import msgspec
from msgspec import Struct

from deskline.chassis.settings import KIB, MIB
from deskline.contracts.parts import TextKind
from deskline.contracts.text import StreamCleaner, clean
from deskline.contracts.usage import Tokens
from deskline.runs.agents.definitions import ModelDefinition
from deskline.runs.models.protocol import (
    AssistantMessage,
    ModelMessage,
    Prompt,
    ProviderError,
    Response,
    ToolCall,
    ToolMessage,
    UserMessage,
    refusal,
)

_MAX_EVENT_BYTES = 16 * MIB
_MAX_EXPLANATION = 500
_CLOSING_SECONDS = 0.1


class _Function(Struct, gc=False):
    name: str | None = None
    arguments: str | None = None


class _ToolCallDelta(Struct, gc=False):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None


class _Delta(Struct, gc=False):
    content: str | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    tool_calls: list[_ToolCallDelta] | None = None


class _Choice(Struct, gc=False):
    delta: _Delta | None = None
    finish_reason: str | None = None


class _PromptDetails(Struct, gc=False):
    cached_tokens: int | None = None


class _Usage(Struct, gc=False):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: _PromptDetails | None = None


class _Chunk(Struct, gc=False):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Any = None


_decode_chunk = msgspec.json.Decoder(_Chunk).decode


class OpenAIChat:
    def __init__(self, http: aiohttp.ClientSession, model: ModelDefinition) -> None:
        self._http = http
        self._model = model

    async def respond(self, prompt: Prompt, response: Response) -> None:
        model, key = self._model, self._api_key()
        url = f"{str(model.base_url).rstrip('/')}/chat/completions"
        headers = {"Content-Type": "application/json", "Accept": "text/event-stream"}
        if key:
            headers["Authorization"] = f"Bearer {key}"
        body = msgspec.json.encode(self._request(prompt))
        try:
            async with self._http.post(
                url, data=body, headers=headers, proxy=_proxy_for(url), allow_redirects=False
            ) as answer:
                if answer.status != 200:
                    explanation = _explain(await answer.content.read(64 * KIB), key)
                    raise refusal(model.id, answer.status, explanation or str(answer.reason))
                await _StreamReader(model.id, key, response).read(answer.content)
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError):
            message = f"The model {model.id!r} cannot be reached. Check its `base_url`."
            raise ProviderError(message, retryable=True, billable=False) from None
        except TimeoutError:
            raise ProviderError(f"The model {model.id!r} went silent.", retryable=True) from None
        except aiohttp.ClientError:
            raise _broke_off(model.id) from None

    def _api_key(self) -> str:
        variable = self._model.api_key_env
        key = os.environ.get(variable, "").strip() if variable else ""
        if variable and not key:
            message = f"The model {self._model.id!r} needs the variable {variable}, which is unset."
            raise ProviderError(message, retryable=False, billable=False)
        return key

    def _request(self, prompt: Prompt) -> dict[str, Any]:
        system = [{"role": "system", "content": prompt.instructions}] if prompt.instructions else []
        request: dict[str, Any] = {
            "model": self._model.name,
            "messages": [*system, *map(_wire_message, prompt.messages)],
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        if prompt.temperature is not None:
            request["temperature"] = prompt.temperature
        if prompt.max_output_tokens is not None:
            # OpenAI's reasoning models refuse the old name, and many other servers the new one.
            name = "max_completion_tokens" if self._model.provider == "openai" else "max_tokens"
            request[name] = prompt.max_output_tokens
        return request


class _StreamReader:
    def __init__(self, model_id: str, key: str, response: Response) -> None:
        self._model_id = model_id
        self._key = key
        self._response = response
        self._cleaners: dict[TextKind, StreamCleaner] = defaultdict(StreamCleaner)
        self._calls: dict[int | str | None, ToolCall] = {}
        self._call_bytes = 0
        self._finished = False
        self._closed = False

    async def read(self, content: aiohttp.StreamReader) -> None:
        unfinished = bytearray()
        while not self._closed and (block := await content.readany()):
            *lines, rest = block.split(b"\n")
            if lines and unfinished:
                lines[0] = bytes(unfinished) + lines[0]
                unfinished.clear()
            for line in lines:
                if line:
                    self._take_line(line)
            unfinished += rest
            if len(unfinished) + self._call_bytes > _MAX_EVENT_BYTES:
                raise self._unreadable(
                    f"an event or its tool calls passed {_MAX_EVENT_BYTES:,} bytes"
                )
        if not (self._finished or self._closed):
            raise _broke_off(self._model_id)
        for kind, cleaner in self._cleaners.items():
            if held := cleaner.finish():
                self._response.write(kind, held)
        self._response.tool_calls += [
            ToolCall(clean(call.id), clean(call.name), clean(call.arguments))
            for call in self._calls.values()
        ]
        if not content.is_eof():  # the connection is used again only once its body has ended
            with suppress(TimeoutError, aiohttp.ClientError):
                await asyncio.wait_for(content.read(), _CLOSING_SECONDS)

    def _take_line(self, line: bytes) -> None:
        if not line.startswith(b"data:"):
            return
        try:
            chunk = _decode_chunk(line[5:])
        except (msgspec.DecodeError, UnicodeDecodeError):
            chunk = self._decode_unusual(line[5:].strip())
        if chunk.usage:
            self._count(chunk.usage)
        if chunk.error:
            explanation = _explain(line[5:], self._key)
            message = f"The model {self._model_id!r} failed in mid-reply: {explanation}"
            raise ProviderError(message, retryable=True)
        if chunk.choices:
            choice = chunk.choices[0]
            if choice.delta:
                self._take_delta(choice.delta)
            if choice.finish_reason:
                self._finish(choice.finish_reason)

    def _decode_unusual(self, data: bytes) -> _Chunk:
        if data in (b"[DONE]", b""):
            self._closed |= bool(data)
            return _Chunk()
        try:  # msgspec refuses half a surrogate pair, which the next chunk may complete
            return msgspec.convert(json.loads(data.decode(errors="replace")), _Chunk)
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            raise self._unreadable(str(error)) from None

    def _take_delta(self, delta: _Delta) -> None:
        if reasoning := delta.reasoning_content or delta.reasoning:
            self._write("reasoning", reasoning)
        if text := delta.content or delta.refusal:
            self._write("text", text)
        for piece in delta.tool_calls or ():
            # Some servers number nothing and send each call whole.
            place = piece.id if piece.index is None else piece.index
            call = self._calls.setdefault(place, ToolCall("", "", ""))
            call.id = piece.id or call.id
            if piece.function:
                call.name = piece.function.name or call.name
                call.arguments += piece.function.arguments or ""
                self._call_bytes += len(piece.function.arguments or "") + 1

    def _write(self, kind: TextKind, piece: str) -> None:
        if text := self._cleaners[kind].feed(piece):
            self._response.write(kind, text)

    def _finish(self, reason: str) -> None:
        if reason in ("error", "content_filter"):
            message = f"The model {self._model_id!r} stopped with finish_reason {reason!r}."
            raise ProviderError(message, retryable=reason == "error")
        self._finished = True

    def _count(self, usage: _Usage) -> None:
        read, written = usage.prompt_tokens or 0, usage.completion_tokens or 0
        cached = (usage.prompt_tokens_details and usage.prompt_tokens_details.cached_tokens) or 0
        # Servers that do not count send zeros; those and nonsense are estimated instead.
        if 0 < read < 2**31 and 0 <= written < 2**31:
            self._response.tokens = Tokens(read, min(max(cached, 0), read), written)

    def _unreadable(self, reason: str) -> ProviderError:
        message = f"The model {self._model_id!r} sent a stream that cannot be read: {reason}."
        return ProviderError(message, retryable=False)


def _wire_message(message: ModelMessage) -> dict[str, Any]:
    match message:
        case UserMessage():
            return {"role": "user", "content": message.text}
        case ToolMessage():
            return {"role": "tool", "tool_call_id": message.call_id, "content": message.text}
        case AssistantMessage():
            wire: dict[str, Any] = {"role": "assistant", "content": message.text}
            if message.tool_calls:
                wire["tool_calls"] = [
                    {
                        "id": call.id,
                        "type": "function",
                        "function": {"name": call.name, "arguments": call.arguments},
                    }
                    for call in message.tool_calls
                ]
            return wire
        case _:
            assert_never(message)


def _broke_off(model_id: str) -> ProviderError:
    message = f"The stream from the model {model_id!r} ended before its reply did."
    return ProviderError(message, retryable=True)


def _explain(body: bytes, key: str) -> str:
    """The provider's own words for an error, without the key, which some of them quote."""
    text = body.decode(errors="replace")
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        error = json.loads(text)["error"]
        text = str(error["message"] if isinstance(error, dict) else error)
    if key:
        text = text.replace(key, "[key]")
    return clean(" ".join(text.split())[:_MAX_EXPLANATION])


@cache
def _proxy_for(url: str) -> str | None:
    """aiohttp's `trust_env` would look this up, in a thread, for every call."""
    address = urlsplit(url)
    if urllib.request.proxy_bypass(address.netloc):
        return None
    return urllib.request.getproxies().get(address.scheme)
