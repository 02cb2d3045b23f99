"""What the engine gives a model and gets back, in no provider's terms."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from msgspec import Struct

from deskline.contracts.errors import Code, DesklineError
from deskline.contracts.parts import TextKind
from deskline.contracts.usage import Tokens

_RETRYABLE_STATUSES = {408, 409, 429}


class ToolCall(Struct):
    id: str
    name: str
    arguments: str


class UserMessage(Struct, tag="user"):
    text: str


class AssistantMessage(Struct, tag="assistant", omit_defaults=True):
    text: str
    tool_calls: tuple[ToolCall, ...] = ()


class ToolMessage(Struct, tag="tool"):
    call_id: str
    text: str


ModelMessage = UserMessage | AssistantMessage | ToolMessage


@dataclass(frozen=True, slots=True)
class Prompt:
    instructions: str
    messages: Sequence[ModelMessage]
    said: str
    """The message that started the run, as the person wrote it."""
    step: int
    temperature: float | None = None
    max_output_tokens: int | None = None


@dataclass(slots=True)
class Response:
    """Filled in as the model streams, so that an interrupted call leaves what it had got."""

    write: Callable[[TextKind, str], None]
    tool_calls: list[ToolCall] = field(default_factory=list)
    tokens: Tokens | None = None
    """As the provider counted them."""


class Model(Protocol):
    async def respond(self, prompt: Prompt, response: Response) -> None:
        """Return only once the response is whole; raise ProviderError otherwise."""


class ProviderError(DesklineError):
    def __init__(self, message: str, *, retryable: bool, billable: bool = True) -> None:
        super().__init__(Code.PROVIDER_ERROR, message, retryable=retryable)
        self.billable = billable
        """False if the provider never began on the prompt."""


def refusal(model_id: str, status: int, explanation: str) -> ProviderError:
    """The error for an HTTP status, with what the operator can do about it."""
    advice = ""
    if status in (401, 403):
        advice = " Check the key that its `api_key_env` names."
    elif status == 404:
        advice = " Check its `base_url` and `name`."
    return ProviderError(
        f"The model {model_id!r} answered {status}: {explanation.rstrip('.')}.{advice}",
        retryable=status in _RETRYABLE_STATUSES or status >= 500,
        billable=False,
    )
