"""Tokens and money, and what the usage service answers."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from msgspec import Struct

from deskline.contracts.identity import Access
from deskline.contracts.wire import Fact, Long, Request, broadcast, request

MILLION = 1_000_000

CallOutcome = Literal["completed", "failed", "cancelled", "orphaned"]


class Tokens(Struct, frozen=True):
    input: int
    """Including the cached ones."""
    cached_input: int
    output: int
    estimated: bool = False


class Price(Struct, frozen=True):
    """Micro-USD per million tokens."""

    input: int
    cached_input: int
    output: int

    def cost_micros(self, tokens: Tokens) -> int:
        """Rounded up, so that no run of small calls is free."""
        cost = (
            (tokens.input - tokens.cached_input) * self.input
            + tokens.cached_input * self.cached_input
            + tokens.output * self.output
        )
        return -(-cost // MILLION)


@broadcast("runs.model-called")
class ModelCalled(Fact):
    call_id: str
    company: str
    person: str
    agent_id: str
    conversation_id: str
    run_id: str
    provider: str
    model: str
    outcome: CallOutcome
    input_tokens: int
    cached_input_tokens: int
    output_tokens: int
    cost_micros: int
    estimated: bool
    unpriced: bool
    occurred_at: datetime


class UsagePeriod(StrEnum):
    HOUR = "hour"
    DAY = "day"
    MONTH = "month"


class UsageTotals(Struct, frozen=True):
    input_tokens: Long
    cached_input_tokens: Long
    output_tokens: Long
    cost_micros: Long
    event_count: Long
    estimated_event_count: Long
    unpriced_event_count: Long


class UsageBucket(Struct, frozen=True):
    start: datetime
    totals: UsageTotals


class UsageReport(Struct, frozen=True):
    totals: UsageTotals
    buckets: list[UsageBucket]


@request("usage.get-report", Access.READ_OWN)
class GetUsageReport(Request[UsageReport]):
    """The caller's usage from `start` up to but not including `end`; the company's for an admin."""

    period: UsagePeriod
    start: datetime
    end: datetime
