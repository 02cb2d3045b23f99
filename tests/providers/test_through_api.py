"""Providers' faults as a frontend sees them."""

import json
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from tests.providers.calling import KEY, open_server
from tests.providers.wires import SIGNATURE, THOUGHT, Anthropic
from tests.support.model import DONE, Gate, Refuse, call_tool, delta, finish, hang_up, say, usage
from tests.support.stack import open_stack
from tests.support.waiting import eventually

RETRY_SECONDS = 0.05
CONFIG = """
agent = [
  { id = "lead" },
  { id = "covered", fallback_model = "spare" },
  { id = "claude", model = "claude" },
  { id = "scripted", model = "scripted" },
]

[company]
id = "base"
template = true

[tools]
modules = ["tools.py"]

[[model]]
id = "main"
provider = "openai-compatible"
name = "test-model"
base_url = "MODEL_URL"

[[model]]
id = "spare"
provider = "openai-compatible"
name = "spare-model"
base_url = "MODEL_URL"

[[model]]
id = "claude"
provider = "anthropic"
name = "CLAUDE_NAME"
base_url = "CLAUDE_URL"
api_key_env = "CLAUDE_KEY"
price = { input = 1.0, cached_input = 0.1, output = 2.0 }

[[model]]
id = "scripted"
provider = "scripted"
script = "script.toml"
"""
TOOLS = '''
from deskline.tools import tool

@tool(effect="read")
def weather(city: str) -> str:
    """The weather in a city."""
    return f"Sunny in {city}"
'''
SCRIPT = """
[[reply]]
tool_calls = [{ name = "weather", arguments = { city = "Oslo" } }]
error = { status = 503, message = "Busy", attempts = 2 }

[[reply]]
step = 2
text = "{result}!"
"""


@pytest.fixture(scope="module")
async def claude():
    async with open_server() as server:
        yield server


@pytest.fixture(scope="module")
async def stack(postgres, model, claude, tmp_path_factory):
    folder = tmp_path_factory.mktemp("providers")
    (folder / "tools.py").write_text(TOOLS)
    (folder / "script.toml").write_text(SCRIPT)
    config = CONFIG.replace("CLAUDE_URL", claude.url).replace("CLAUDE_NAME", Anthropic.name)
    async with open_stack(
        postgres,
        folder,
        model.url,
        configs=[config],
        env={"CLAUDE_KEY": KEY},
        model_retry_seconds=RETRY_SECONDS,
        model_silence_seconds=2,
    ) as opened:
        yield opened
        assert "Traceback" not in opened.logs()
        assert KEY not in opened.logs()


def events(transcript, kind):
    return [event for event in transcript.events if event["type"] == kind]


def wait_of(event):
    due = datetime.fromisoformat(event["payload"]["nextAttemptAt"])
    return (due - datetime.fromisoformat(event["occurredAt"])).total_seconds()


async def totals(person, calls):
    async def once_written():
        found = await person.usage()
        return found["eventCount"] == calls and found

    return await eventually(once_written)


async def test_chunks_with_no_choice_or_no_delta_are_accepted(person, model):
    odd = [{"choices": []}, {"choices": [{"index": 0}]}, {"choices": [{"delta": None}]}, {}]
    ending = [{"choices": [{"finish_reason": "stop"}]}, usage(1000, 50, 900), DONE]
    transcript = await person.follow(
        await person.start(model.plan([*odd, say("Hi"), *ending]).prompt)
    )

    assert (transcript.text, transcript.types[-1]) == ("Hi", "run.completed")
    used = await totals(person, 1)
    assert (used["inputTokens"], used["cachedInputTokens"], used["outputTokens"]) == (1000, 900, 50)
    assert used["estimatedEventCount"] == 0


async def test_a_stream_with_no_usage_is_estimated(person, model):
    plan = model.plan([say("Hello there"), delta(finish_reason="stop"), DONE])
    await person.follow(await person.start(plan.prompt))
    used = await totals(person, 1)
    assert used["estimatedEventCount"] == 1
    assert min(used["inputTokens"], used["outputTokens"]) > 0


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
async def test_reasoning_is_shown_stored_and_sent_back(person, model, field):
    calling = [delta(**{field: THOUGHT}), call_tool("weather", {"city": "Oslo"}), *finish()]
    plan, later = model.plan(calling, [say("No."), *finish()]), model.replying("Still no.")
    turn = await person.start(plan.prompt)
    await person.follow(await person.send(turn.conversation_id, later.prompt))

    first_part = (await person.reply(turn))["parts"][0]
    assert (first_part["type"], first_part["text"]) == ("reasoning", THOUGHT)
    for request in plan.requests[1], later.requests[0]:
        (called,) = (message for message in request["messages"] if "tool_calls" in message)
        assert {key: called[key] for key in called if "reasoning" in key} == {field: THOUGHT}


async def test_a_call_with_broken_json_leaves_the_conversation_usable(person, model):
    broken = delta(tool_calls=[{"function": {"name": "weather", "arguments": '{"city": "Os'}}])
    plan = model.plan([broken, *finish()], [say("Sorry."), *finish()])
    transcript = await person.follow(await person.start(plan.prompt))

    assert (transcript.text, transcript.types[-1]) == ("Sorry.", "run.completed")
    *_, called, result = plan.requests[1]["messages"]
    assert called["tool_calls"][0]["function"]["arguments"] == "{}"
    assert called["tool_calls"][0]["id"] == result["tool_call_id"] != ""


@pytest.mark.parametrize(
    ("header", "least", "most"),
    [("seconds", 29, 31), ("date", 20, 31), ("3600", 59, 61), ("nonsense", -1, 2 * RETRY_SECONDS)],
)
async def test_a_429_is_shown_with_its_wait_and_can_be_cancelled(
    person, model, header, least, most
):
    date = format_datetime(datetime.now(UTC) + timedelta(seconds=30), usegmt=True)
    value = {"seconds": "30", "date": date}.get(header, header)
    plan = model.plan([Refuse(429, "Slow down", {"Retry-After": value})], [Gate()])
    turn = await person.start(plan.prompt)
    transcript = await person.follow(turn, until=lambda t: "run.retry-pending" in t.types)

    pending = transcript.events[-1]
    assert least <= wait_of(pending) <= most
    assert "Slow down" in pending["payload"]["error"]["message"]
    if least > 0:
        assert (await person.status(turn), len(plan.requests)) == ("RETRY_PENDING", 1)
    await person.cancel(turn)
    assert (await person.follow(turn, transcript)).types[-1] == "run.cancelled"


async def test_the_next_attempt_comes_when_the_provider_asked(person, model):
    plan = model.plan([Refuse(429, headers={"Retry-After": "1"})], [say("Hi"), *finish()])
    transcript = await person.follow(await person.start(plan.prompt))
    (pending,), (text,) = events(transcript, "run.retry-pending"), events(transcript, "part.added")
    due = datetime.fromisoformat(pending["payload"]["nextAttemptAt"])
    assert datetime.fromisoformat(text["occurredAt"]) >= due - timedelta(milliseconds=10)
    assert transcript.text == "Hi"


@pytest.mark.parametrize(
    "fault",
    [[], [hang_up], [Gate()], [{"error": "Oops"}]],
    ids=["end", "break", "silence", "error"],
)
async def test_half_a_stream_is_retried_without_doubling(person, model, fault):
    gate = Gate()
    plan = model.plan([say("One two "), gate, *fault], [say("One two three"), *finish()])
    turn = await person.start(plan.prompt)
    transcript = await person.follow(turn, until=lambda so_far: so_far.text)
    gate.open()
    await person.follow(turn, transcript)

    assert transcript.text == (await person.reply(turn))["text"] == "One two three"
    assert {"run.retry-pending", "message.reset"} <= set(transcript.types)
    assert plan.requests[0] == plan.requests[1]
    assert (await totals(person, 2))["estimatedEventCount"] == 1


async def test_five_attempts_wait_longer_each_time_and_then_fail(person, model):
    plan = model.plan([say("Half")])
    transcript = await person.follow(await person.start(plan.prompt))

    pending = events(transcript, "run.retry-pending")
    counts = [(event["payload"]["attempt"], event["payload"]["maxAttempts"]) for event in pending]
    assert counts == [(1, 5), (2, 5), (3, 5), (4, 5)]
    assert wait_of(pending[0]) < wait_of(pending[-1]) <= 16 * RETRY_SECONDS
    assert (len(plan.requests), transcript.types[-1]) == (5, "run.failed")
    error = transcript.events[-1]["payload"]["error"]
    assert (error["code"], error["retryable"]) == ("provider_error", True)


async def test_an_account_with_no_credit_fails_at_once(person, model):
    plan = model.plan([Refuse(429, "insufficient_quota")])
    transcript = await person.follow(await person.start(plan.prompt))
    assert "credit" in transcript.events[-1]["payload"]["error"]["message"]
    assert len(plan.requests) == 1


@pytest.mark.parametrize(("status", "tries"), [(503, 5), (401, 1)])
async def test_the_fallback_answers_when_the_model_cannot(person, model, status, tries):
    plan = model.plan(*[[Refuse(status)]] * tries, [say("Covered"), *finish()])
    transcript = await person.follow(await person.start(plan.prompt, agentId="covered"))

    assert (transcript.text, transcript.types[-1]) == ("Covered", "run.completed")
    assert [body["model"] for body in plan.requests] == ["test-model"] * tries + ["spare-model"]


async def test_anthropic_completes_a_tool_call(person, claude):
    claude.answers = [Anthropic().reply(), Anthropic().saying("It is dry.")]
    turn = await person.start("Is it raining?", agentId="claude")
    assert (await person.follow(turn)).types[-1] == "run.completed"

    assert (await person.reply(turn))["text"].endswith("It is dry.")
    *_, called, answered = claude.requests[1].body["messages"]
    assert called["content"][0] == {"type": "thinking", "thinking": THOUGHT, "signature": SIGNATURE}
    assert answered["content"][0]["tool_use_id"] == called["content"][-1]["id"]
    assert "Sunny in Oslo" in json.dumps(answered)
    assert (await totals(person, 2))["costMicros"] == 2 * (100 * 1.0 + 900 * 0.1 + 50 * 2.0)


async def test_a_script_shows_retries_and_a_tools_result(person):
    transcript = await person.follow(await person.start("Go", agentId="scripted"))
    assert len(events(transcript, "run.retry-pending")) == 2
    assert transcript.text == "Sunny in Oslo!"
