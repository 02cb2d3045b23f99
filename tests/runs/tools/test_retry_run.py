import pytest

from tests.support.client import ApiError
from tests.support.model import Gate, Refuse, finish, say
from tests.support.tools import (
    WORKING_ANSWER,
    assert_paired,
    calling,
    decide,
    parked,
    result_codes,
    retry,
    tool_messages,
    with_tools,
)

ATTEMPTS = "query ($id: ID!) { run(id: $id) { attempt attempts { id attempt status } } }"


async def paid_and_then_failed(owner, model, effects, *afterwards):
    plan = model.plan(calling(("pay", effects.arguments)), [Refuse(400)], *afterwards)
    turn = await owner.start(plan.prompt)
    transcript, interaction = await parked(owner, turn)
    await decide(owner, interaction, "ALLOW_ALWAYS")
    assert (await owner.follow(turn, transcript)).types[-1] == "run.failed"
    return plan, turn


async def test_a_retry_after_a_failure_keeps_the_finished_tool_calls(owner, model, effects):
    plan, failed = await paid_and_then_failed(owner, model, effects, WORKING_ANSWER)
    again = await retry(owner, failed)
    transcript = await owner.follow(again)

    assert again.message_id == failed.message_id
    assert (effects.lines, result_codes(transcript)) == (["paid 100"], [None])
    assert plan.requests[2]["messages"] == plan.requests[1]["messages"]
    messages = await owner.messages(failed.conversation_id)
    assert [message["text"] for message in messages] == [plan.prompt, "Done."]
    assert await owner.ask(ATTEMPTS, id=again.run_id) == {
        "attempt": 2,
        "attempts": [
            {"id": failed.run_id, "attempt": 1, "status": "FAILED"},
            {"id": again.run_id, "attempt": 2, "status": "COMPLETED"},
        ],
    }

    later = model.replying("Yes.")
    await owner.follow(await owner.send(failed.conversation_id, later.prompt))
    assert tool_messages(later.requests[0]) == ["Paid 100."]
    assert_paired(later.requests[0])


async def test_a_retry_asks_before_repeating_an_effect_over_any_grant(owner, model, effects):
    _, failed = await paid_and_then_failed(
        owner, model, effects, calling(("pay", effects.arguments))
    )
    await parked(owner, await retry(owner, failed))
    assert effects.lines == ["paid 100"]


async def test_a_retry_of_a_finished_reply_replaces_it_in_later_prompts(owner, model):
    first = await owner.start(model.replying("Earlier").prompt)
    plan = model.plan([say("Poor"), *finish()], [say("Better"), *finish()])
    turn = await owner.send(first.conversation_id, plan.prompt, context={"page": "home"})
    await owner.follow(turn)
    assert (await owner.follow(await retry(owner, turn))).text == "Better"

    later = model.replying("Good.")
    await owner.follow(await owner.send(turn.conversation_id, later.prompt))
    assert plan.requests[0]["messages"] == plan.requests[1]["messages"]
    said = [m["content"] for m in later.requests[0]["messages"] if m["role"] == "assistant"]
    assert said == ["Earlier", "Better"]


async def test_only_ones_own_newest_finished_run_can_be_retried(tool_stack, owner, model):
    gate = Gate()
    old = await owner.start("First")
    newest = await owner.send(old.conversation_id, model.plan([gate, *WORKING_ANSWER]).prompt)
    await gate.reached.wait()
    for turn in old, newest:
        with pytest.raises(ApiError, match="conflict"):
            await retry(owner, turn)
    gate.open()
    await owner.follow(newest)
    with pytest.raises(ApiError, match="not_found"):
        await retry(tool_stack.person(owner.company, "admin"), newest)

    await retry(owner, newest)
    with pytest.raises(ApiError, match="conflict"):  # a double click
        await retry(owner, newest)


async def test_a_retry_that_never_began_hides_no_effect_from_the_next(new_stack, model, effects):
    stack = await new_stack(configs=[with_tools()], max_worker_runs=1)
    person, gate = stack.person(), Gate()
    _, failed = await paid_and_then_failed(
        person, model, effects, calling(("pay", effects.arguments))
    )
    await person.start(model.plan([gate, *WORKING_ANSWER]).prompt)
    await gate.reached.wait()  # the worker is full, so the retry stays in the queue
    queued = await retry(person, failed)
    await person.cancel(queued)
    assert (await person.follow(queued)).types == ["run.queued", "run.cancelled"]
    gate.open()

    transcript, _ = await parked(person, await retry(person, queued))
    assert (effects.lines, result_codes(transcript)) == (["paid 100"], [None])
