"""The typed parts of a message, in the JSON form that clients see."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, TypedDict

from msgspec import Meta

Part = Annotated[dict[str, Any], Meta(title="Part")]
"""Any part, as it is stored and passed on. Its type may be one that only a newer release knows."""

TextKind = Literal["text", "reasoning"]


class TextPart(TypedDict):
    id: str
    type: TextKind
    text: str


class ToolCallPart(TypedDict):
    id: str
    type: Literal["tool-call"]
    toolCallId: str
    toolName: str


class ToolResultPart(TypedDict):
    id: str
    type: Literal["tool-result"]
    toolCallId: str
    toolName: str
    output: str
    isError: bool


class ErrorPart(TypedDict):
    id: str
    type: Literal["error"]
    code: str
    message: str
    retryable: bool


KnownPart = TextPart | ToolCallPart | ToolResultPart | ErrorPart


def text_of(parts: Iterable[Part]) -> str:
    """A message's text: its text parts, joined with nothing between them."""
    return "".join([part["text"] for part in parts if part["type"] == "text"])
