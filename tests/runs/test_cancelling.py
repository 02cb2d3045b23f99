import asyncio

from tests.support import brokers
from tests.support.client import showing
from tests.support.model import Gate, finish, paced, say
from tests.support.stack import WORKER_APART
from tests.support.waiting import eventually


async def test_a_cancel_stops_the_model_and_keeps_the_text_shown(person, model):
    plan = model.plan([*paced("So far"), Gate()])
    turn = await person.start(plan.prompt)
    transcript = await person.follow(turn, until=showing("So far"))

    await person.cancel(turn)

    await person.follow(turn, transcript)
    assert (transcript.text, transcript.types[-1]) == ("So far", "run.cancelled")
    assert await person.cancel(turn) == "CANCELLED"
    await person.assert_kept(turn, transcript)
    await eventually(lambda: plan.in_progress == 0)
    later = model.replying("OK")
    await person.follow(await person.send(turn.conversation_id, later.prompt))
    assert later.requests[0]["messages"][2] == {"role": "assistant", "content": "So far"}


async def test_cancelling_a_finished_run_changes_nothing(person, model):
    turn = await person.start(model.replying("Done").prompt)
    transcript = await person.follow(turn)

    assert await person.cancel(turn) == "COMPLETED"
    await person.assert_kept(turn, transcript)


async def test_a_cancelled_queued_run_calls_no_model_and_keeps_the_order(person, model):
    gate, unwanted, third = Gate(), model.replying("Two"), model.replying("Three")
    first = await person.start(model.plan([say("One"), gate, *finish()]).prompt)
    second = await person.send(first.conversation_id, unwanted.prompt)
    last = await person.send(first.conversation_id, third.prompt)

    await person.cancel(second)

    assert (await person.follow(second)).types == ["run.queued", "run.cancelled"]
    assert await person.status(last) == "QUEUED"
    gate.open()
    assert (await person.follow(last)).text == "Three"
    assert {"role": "assistant", "content": "One"} in third.requests[0]["messages"]
    assert not unwanted.requests
    await person.metered(2)


async def test_a_cancel_that_races_the_run_leaves_one_consistent_ending(stack, model):
    async def race(head_start):
        person, plan = stack.person(), model.plan([*paced("abc", 200), *finish()])
        turn = await person.start(plan.prompt)
        reading = asyncio.create_task(person.follow(turn))
        await asyncio.sleep(head_start)
        await person.cancel(turn)
        transcript = await reading
        assert transcript.types[-1] == f"run.{(await person.status(turn)).lower()}"
        await person.assert_kept(turn, transcript)
        assert transcript.types.count("usage.updated") >= len(plan.requests)
        await person.metered(transcript.types.count("usage.updated"))

    await asyncio.gather(*(race(number * 0.004) for number in range(25)))


async def test_a_run_stops_although_the_signal_of_its_cancel_is_dropped(new_stack, model):
    stack = await new_stack(nats=brokers.dropping_signals)
    person = stack.person()
    turn = await person.start(model.plan([say("So far"), Gate()]).prompt)
    transcript = await person.follow(turn, until=showing("So far"))

    async with stack.nats() as connection:
        dropped = await connection.subscribe("dropped.v1.runs.cancel-requested.*")
        await connection.flush()
        await person.cancel(turn)
        await dropped.next_msg(timeout=20)

    assert (await person.follow(turn, transcript)).types[-1] == "run.cancelled"


async def test_cancelling_a_run_whose_worker_is_dead_settles_it(new_stack, model):
    stack = await new_stack(layout=WORKER_APART, lease_seconds=3)
    person, plan = stack.person(), model.plan([*paced("So far"), Gate()])
    turn = await person.start(plan.prompt)
    transcript = await person.follow(turn, until=showing("So far"))
    await stack.serve("runs")

    await stack.process("runs").kill()
    await person.cancel(turn)

    await person.follow(turn, transcript)
    assert (transcript.text, transcript.types[-1]) == ("So far", "run.cancelled")
    assert len(plan.requests) == 1
    await person.assert_kept(turn, transcript)
    assert (await person.metered(1))["estimatedEventCount"] == 1
    following = await person.send(turn.conversation_id, "Again", ifBusy="REJECT")
    assert (await person.follow(following)).text == "OK"
