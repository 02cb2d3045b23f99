"""The one ledger entry that each model call earns, however it ends."""

from collections.abc import Iterable
from datetime import UTC, datetime

from deskline.chassis.ids import new_id
from deskline.contracts.run_events import UsageUpdated
from deskline.contracts.usage import CallOutcome, ModelCalled, Tokens
from deskline.runs.agents.definitions import ModelDefinition
from deskline.runs.engine.state import ClaimedRun, OpenCall
from deskline.runs.models.protocol import Prompt
from deskline.runs.prompting.estimates import estimate_input, estimate_tokens

NOTHING_USED = Tokens(0, 0, 0)


def open_call(model: ModelDefinition, prompt: Prompt) -> OpenCall:
    return OpenCall(new_id(), model.provider, model.name, model.price, estimate_input(prompt))


def estimate(call: OpenCall, written: Iterable[str]) -> Tokens:
    """For a call whose provider gave no count."""
    return Tokens(call.estimated_input, 0, estimate_tokens(written), estimated=True)


def settle(
    run: ClaimedRun, call: OpenCall, tokens: Tokens, outcome: CallOutcome
) -> tuple[UsageUpdated, ModelCalled]:
    cost = call.price.cost_micros(tokens) if call.price else 0
    event = UsageUpdated(tokens.input, tokens.cached_input, tokens.output, cost, tokens.estimated)
    fact = ModelCalled(
        call_id=call.id,
        company=run.company,
        person=run.person,
        agent_id=run.agent_id or "",
        conversation_id=run.conversation_id,
        run_id=run.id,
        provider=call.provider,
        model=call.model,
        outcome=outcome,
        input_tokens=tokens.input,
        cached_input_tokens=tokens.cached_input,
        output_tokens=tokens.output,
        cost_micros=cost,
        estimated=tokens.estimated,
        unpriced=call.price is None,
        occurred_at=datetime.now(UTC),
    )
    return event, fact
