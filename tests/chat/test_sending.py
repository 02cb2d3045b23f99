import asyncio

import pytest

from tests.support.client import ApiError, Turn
from tests.support.model import Gate, finish, say

pytestmark = pytest.mark.usefixtures("second_chat")


async def held_turn(person, model):
    gate = Gate()
    turn = await person.start(model.plan([say("Half"), gate, say(" done"), *finish()]).prompt)
    await person.follow(turn, until=lambda so_far: so_far.text)
    return turn, gate


@pytest.mark.parametrize(
    ("text", "key", "reason"),
    [("", None, "`text`"), (" \n", None, "`text`"), ("a", "", "Key"), ("a", "k" * 256, "Key")],
)
async def test_an_empty_text_or_an_unusable_key_is_refused(person, text, key, reason):
    conversation = await person.create()

    with pytest.raises(ApiError, match=f"invalid_input.*{reason}"):
        await person.send(conversation, text, idempotencyKey=key)
    assert await person.messages(conversation) == []


@pytest.mark.parametrize("mode", ["QUEUE", "REJECT", "INTERRUPT"])
async def test_racing_sends_with_one_key_are_one_turn(person, model, mode):
    for _ in range(5):
        conversation, plan = await person.create(), model.replying("Once")
        options = {"idempotencyKey": "key", "ifBusy": mode}
        sends = (person.send(conversation, plan.prompt, **options) for _ in range(8))

        (turn,) = set(await asyncio.gather(*sends))

        assert (await person.follow(turn)).text == "Once"
        assert await person.send(conversation, plan.prompt, **options) == turn
        assert (len(await person.messages(conversation)), len(plan.requests)) == (2, 1)


async def test_a_key_belongs_to_one_text_in_one_conversation(person):
    here, there = await person.create(), await person.create()
    first = await person.send(here, "One", idempotencyKey="key")

    with pytest.raises(ApiError, match=r"conflict.*idempotencyKey"):
        await person.send(here, "Two", idempotencyKey="key")
    assert (await person.send(there, "Two", idempotencyKey="key")).run_id != first.run_id


async def test_a_queued_send_waits_for_the_reply_before_it(person, model):
    first, gate = await held_turn(person, model)
    plan = model.replying("Next")
    second = await person.send(first.conversation_id, plan.prompt)

    assert await person.status(second) == "QUEUED"
    gate.open()
    await person.follow(second)
    assert plan.requests[0]["messages"][-2]["content"] == "Half done"


async def test_racing_sends_form_one_chain_in_the_order_that_they_run(person, model):
    conversation, plan = await person.create(), model.replying("Yes")
    turns = await asyncio.gather(
        *(person.send(conversation, f"{plan.prompt} {n}") for n in range(12))
    )
    await asyncio.gather(*map(person.follow, turns))

    texts = [message["text"] for message in await person.messages(conversation)]
    assert texts[1::2] == ["Yes"] * 12
    assert [request["messages"][-1]["content"] for request in plan.requests] == texts[::2]


async def test_reject_refuses_while_a_reply_is_written_and_stores_nothing(person, model):
    turn, gate = await held_turn(person, model)

    with pytest.raises(ApiError, match="conflict") as refusal:
        await person.send(turn.conversation_id, "Too soon", ifBusy="REJECT")

    assert refusal.value.retryable
    assert len(await person.messages(turn.conversation_id)) == 2
    gate.open()


async def test_reject_accepts_as_soon_as_the_end_has_been_seen(person):
    conversation = await person.create()

    for _ in range(15):
        turn = await person.send(conversation, "Hello", ifBusy="REJECT")
        await person.follow(turn, until=lambda so_far: "run.completed" in so_far.types)

    assert len(await person.messages(conversation)) == 30


async def test_of_racing_rejects_one_is_accepted(person, model):
    conversation, plan = await person.create(), model.plan([Gate()])
    sends = (person.send(conversation, plan.prompt, ifBusy="REJECT") for _ in range(10))

    results = await asyncio.gather(*sends, return_exceptions=True)

    assert [each.code for each in results if not isinstance(each, Turn)] == ["conflict"] * 9
    await person.delete(conversation)


async def test_interrupt_cancels_what_is_ahead_and_keeps_its_text(person, model):
    running, _ = await held_turn(person, model)
    queued = await person.send(running.conversation_id, "Queued")

    turn = await person.send(running.conversation_id, "Now", ifBusy="INTERRUPT")

    assert (await person.follow(turn)).text == "OK"
    assert [await person.status(each) for each in (running, queued)] == ["CANCELLED"] * 2
    assert (await person.reply(running))["text"] == "Half"


async def test_a_full_queue_refuses_all_but_the_send_that_clears_it(person, model):
    conversation = (await held_turn(person, model))[0].conversation_id
    sends = (person.send(conversation, "Wait") for _ in range(103))

    results = await asyncio.gather(*sends, return_exceptions=True)

    refusals = [str(each) for each in results if not isinstance(each, Turn)]
    assert len(refusals) == 3
    assert all("rate_limited" in each and "DESKLINE_MAX_QUEUED_RUNS" in each for each in refusals)
    turn = await person.send(conversation, "Stop", ifBusy="INTERRUPT")
    assert (await person.follow(turn)).text == "OK"
