"""Tool calls and signed reasoning, which arrive in pieces and are of use only when whole."""

import json
from dataclasses import dataclass, field
from typing import Any

from deskline.runs.models.chat_completions.chunks import CallDelta, Function
from deskline.runs.models.protocol import ToolCall

_TEXT_OF_DETAIL = {"reasoning.text": "text", "reasoning.summary": "summary"}


@dataclass(slots=True)
class _Call:
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    extra_content: dict[str, Any] | None = None
    follows: "_Call | None" = None
    """The call before it, if nothing but its arguments can tell the two apart."""


class ToolCalls:
    """Servers leave out indexes and ids, repeat them in each piece, or give all calls the same."""

    def __init__(self) -> None:
        self._calls: list[_Call] = []
        self._by_index: dict[int | None, _Call] = {}
        self._by_id: dict[tuple[int | None, str], _Call] = {}

    def add(self, piece: CallDelta) -> None:
        function = piece.function or Function()
        arguments = function.arguments
        text = json.dumps(arguments) if isinstance(arguments, dict) else arguments or ""
        call = self._by_id.get((piece.index, piece.id or "")) or self._by_index.get(piece.index)
        if call is None or (function.name and _is_another(call, function.name, piece.id)):
            self._calls.append(call := _Call())
        elif function.name and text.lstrip()[:1] in ("", "{") and _is_complete(call):
            self._calls.append(call := _Call(follows=call))
        self._by_index[piece.index] = call
        if piece.id:
            self._by_id[piece.index, piece.id] = call
        call.id = call.id or piece.id or ""
        call.name = call.name or function.name or ""
        call.extra_content = piece.extra_content or call.extra_content
        if text:
            call.arguments.append(text)

    def whole(self, author: str) -> list[ToolCall]:
        return [
            ToolCall(
                call.id,
                call.name,
                "".join(call.arguments),
                {"by": author, "extra_content": call.extra_content} if call.extra_content else None,
            )
            for call in self._calls
            if (call.name or call.arguments) and not _is_echo(call)
        ]


def _is_another(call: _Call, name: str, call_id: str | None) -> bool:
    return bool(call.name and (name != call.name or (call_id and call.id and call_id != call.id)))


def _is_complete(call: _Call) -> bool:
    if not (call.arguments and call.arguments[-1].rstrip().endswith("}")):
        return False
    try:
        json.loads("".join(call.arguments))
    except (ValueError, RecursionError):
        return False
    return True


def _is_echo(call: _Call) -> bool:
    """A closing piece may repeat its call's name, or the whole call. That must not run twice."""
    if call.follows is None:
        return False
    arguments = "".join(call.arguments)
    return not arguments or arguments == "".join(call.follows.arguments)


class ReasoningDetails:
    """OpenRouter's blocks of reasoning. A signature covers its block's joined text."""

    def __init__(self) -> None:
        self._blocks: list[tuple[dict[str, Any], list[str]]] = []

    def add(self, piece: dict[str, Any]) -> None:
        text_key = _TEXT_OF_DETAIL.get(str(piece.get("type")))
        if not (text_key and self._continues(piece)):
            self._blocks.append(({}, []))
        block, texts = self._blocks[-1]
        block.update((key, value) for key, value in piece.items() if value not in (None, ""))
        if text_key:
            texts.append(str(piece.get(text_key) or ""))

    def _continues(self, piece: dict[str, Any]) -> bool:
        last = self._blocks[-1][0] if self._blocks else {}
        return all(last.get(key) == piece.get(key) for key in ("type", "index"))

    def whole(self) -> list[dict[str, Any]]:
        return [
            block | {_TEXT_OF_DETAIL[block["type"]]: "".join(texts)} if texts else block
            for block, texts in self._blocks
        ]
