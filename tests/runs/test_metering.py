import pytest

from tests.support.client import showing
from tests.support.model import DONE, Gate, Refuse, call_tool, delta, finish, say, usage


def usage_events(transcript):
    return [event["payload"] for event in transcript.events if event["type"] == "usage.updated"]


async def test_each_step_is_metered_once_with_cached_tokens_at_their_own_price(person, model):
    plan = model.plan(
        [call_tool("nothing"), *finish("tool_calls", prompt=1000, cached=900, completion=10)],
        [say("Done"), *finish(prompt=20, completion=3)],
    )
    transcript = await person.follow(await person.start(plan.prompt))

    assert [call["costMicros"] for call in usage_events(transcript)] == [100 + 90 + 20, 20 + 6]
    totals = await person.metered(2)
    assert (totals["inputTokens"], totals["cachedInputTokens"]) == (1020, 900)
    assert (totals["outputTokens"], totals["costMicros"]) == (13, 236)


async def test_chunks_with_no_choices_or_no_delta_are_accepted(person, model):
    no_delta = {"choices": [{"index": 0, "finish_reason": "stop"}]}
    plan = model.plan([{"choices": []}, say("Hi"), no_delta, usage(7, 1), usage(7, 2), DONE])
    transcript = await person.follow(await person.start(plan.prompt))

    assert (transcript.text, transcript.types[-1]) == ("Hi", "run.completed")
    totals = await person.metered(1)
    assert (totals["inputTokens"], totals["outputTokens"]) == (7, 2)
    assert totals["estimatedEventCount"] == 0


@pytest.mark.parametrize("counts", [[], [usage(0, 0)]], ids=["none", "zeros"])
async def test_a_stream_with_no_usage_is_a_flagged_estimate(person, model, counts):
    plan = model.plan([say("word" * 100), delta("stop"), *counts, DONE])
    transcript = await person.follow(await person.start(plan.prompt))

    assert usage_events(transcript)[0]["estimated"]
    totals = await person.metered(1)
    assert (totals["estimatedEventCount"], totals["outputTokens"]) == (1, 100)
    assert totals["inputTokens"] > 0


async def test_a_call_that_is_stopped_before_its_usage_chunk_is_metered(person, model):
    turn = await person.start(model.plan([say("word" * 100), Gate()]).prompt)
    await person.follow(turn, until=showing("word" * 100))
    await person.cancel(turn)

    totals = await person.metered(1)
    assert (totals["estimatedEventCount"], totals["outputTokens"]) == (1, 100)


@pytest.mark.parametrize("status", [400, 401])
async def test_a_refused_call_fails_the_run_and_is_metered_at_no_cost(person, model, status):
    plan = model.plan([Refuse(status)])
    turn = await person.start(plan.prompt)
    transcript = await person.follow(turn)

    assert f"answered {status}" in transcript.events[-1]["payload"]["error"]["message"]
    assert (await person.status(turn), len(plan.requests)) == ("FAILED", 1)
    assert (await person.metered(1))["costMicros"] == 0
    await person.assert_kept(turn, transcript)


async def test_a_filtered_reply_keeps_its_text_and_is_metered(person, model):
    turn = await person.start(model.plan([say("So far"), delta("content_filter"), DONE]).prompt)
    transcript = await person.follow(turn)

    assert (transcript.text, transcript.types[-1]) == ("So far", "run.failed")
    assert [part["type"] for part in transcript.parts.values()] == ["text", "error"]
    assert (await person.metered(1))["outputTokens"] > 0
    await person.assert_kept(turn, transcript)


async def test_a_run_stops_at_its_step_and_token_limits(new_stack, model):
    stack = await new_stack(max_run_steps=3, max_run_tokens=1000)
    looping = [call_tool("again"), *finish("tool_calls")]
    costly = [call_tool("again"), *finish("tool_calls", prompt=600)]
    endless = [*[say("word" * 10)] * 200, Gate()]

    for call, limit, calls in (looping, "STEPS", 3), (costly, "TOKENS", 2), (endless, "TOKENS", 1):
        person, plan = stack.person(), model.plan(call)
        transcript = await person.follow(await person.start(plan.prompt))

        error = transcript.events[-1]["payload"]["error"]
        assert error["code"] == "limit_exceeded"
        assert f"DESKLINE_MAX_RUN_{limit}" in error["message"]
        assert len(plan.requests) == calls
        assert (await person.metered(calls))["outputTokens"] <= 1000
