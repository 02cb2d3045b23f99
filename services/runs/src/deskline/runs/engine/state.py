"""A run as its worker holds it, and as each checkpoint stores it."""

from typing import Any

from msgspec import Struct

from deskline.contracts.errors import Failure
from deskline.contracts.parts import Part
from deskline.contracts.runs import RunStatus
from deskline.contracts.usage import Price


class OpenCall(Struct, frozen=True):
    """Committed before a model is called, so that whoever recovers the run can meter the call."""

    id: str
    provider: str
    model: str
    price: Price | None
    estimated_input: int


class Progress(Struct, omit_defaults=True):
    steps: int = 0
    tokens: int = 0
    settled_parts: int = 0
    """How many of the reply's parts belong to finished steps, and so survive a recovery."""
    open_call: OpenCall | None = None


class ClaimedRun(Struct, kw_only=True):
    id: str
    company: str
    person: str
    template: str | None
    conversation_id: str
    previous_run_id: str | None
    reply_id: str
    text: str
    context: Any
    trace: str | None
    agent_id: str | None
    agent_company: str | None
    agent_version: int | None
    status: RunStatus
    error: Failure | None
    cancel_requested: bool
    claim: int
    crashes: int
    revision: int
    sequence: int
    parts: list[Part]
    progress: Progress
    tail_position: int


class ClaimLostError(Exception):
    """The run is another worker's now, or is gone. This worker must do nothing more for it."""
