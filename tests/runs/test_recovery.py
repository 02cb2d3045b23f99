import asyncio
import signal

from tests.support.client import Transcript, showing
from tests.support.model import Gate, call_tool, finish, paced, say
from tests.support.stack import WORKER_APART
from tests.support.waiting import eventually


def first_step(text):
    return [say(text), call_tool("nothing"), *finish("tool_calls")]


def resets(transcript):
    return [event for event in transcript.events if event["type"] == "message.reset"]


async def watch(person, turn, text):
    """A reader that stays connected, once it shows `text`."""
    transcript = Transcript()
    reading = asyncio.create_task(person.follow(turn, transcript))
    await eventually(lambda: transcript.text == text)
    return transcript, reading


async def test_another_worker_goes_on_from_the_last_finished_step(new_stack, model):
    stack = await new_stack(layout=WORKER_APART, lease_seconds=2)
    plan = model.plan(first_step("One. "), [*paced("Lost"), Gate()], [say("Two."), *finish()])
    person = stack.person()
    turn = await person.start(plan.prompt)
    transcript, reading = await watch(person, turn, "One. Lost")
    before_crash = [*transcript.events]
    await stack.serve("runs")

    await stack.process("runs").kill()
    await reading

    assert (transcript.text, transcript.types[-1]) == ("One. Two.", "run.completed")
    assert [reset["sequence"] > 100_000 for reset in resets(transcript)] == [True]
    _, interrupted, repeated = plan.requests
    assert repeated == interrupted
    await person.assert_kept(turn, transcript)
    assert (await person.metered(3))["estimatedEventCount"] == 1
    for count in range(len(before_crash) + 1):
        returning = Transcript()
        for event in before_crash[:count]:
            returning.apply(event)
        assert (await person.follow(turn, returning)).parts == transcript.parts


async def test_a_third_crash_in_one_step_fails_the_run(new_stack, model):
    stack = await new_stack(layout=WORKER_APART, lease_seconds=2)
    person, worker, transcript = stack.person(), stack.process("runs"), Transcript()
    plan = model.plan(*([say(f"Try {number}"), Gate()] for number in range(4)))
    turn = await person.start(plan.prompt)
    following = await person.send(turn.conversation_id, "Next")

    for number in range(3):
        await person.follow(turn, transcript, showing(f"Try {number}"))
        await worker.kill()
        await worker.start()

    await person.follow(turn, transcript)
    assert transcript.events[-1]["payload"]["error"]["code"] == "worker_crashed"
    assert (transcript.text, len(plan.requests)) == ("Try 2", 3)
    await person.assert_kept(turn, transcript)
    assert (await person.follow(following)).text == "OK"
    assert (await person.metered(4))["estimatedEventCount"] == 3


async def test_a_worker_that_wakes_after_its_lease_changes_nothing(new_stack, model):
    stack = await new_stack(layout=WORKER_APART, lease_seconds=2)
    person, zombie, thaw, end = stack.person(), stack.process("runs"), Gate(), Gate()
    plan = model.plan(
        [say("Old"), thaw, say(" zombie"), *finish(completion=9999)],
        [say("New"), end, say(" owner"), *finish()],
    )
    turn = await person.start(plan.prompt)
    transcript, reading = await watch(person, turn, "Old")
    await stack.serve("runs")

    zombie.send_signal(signal.SIGSTOP)
    thaw.open()
    await eventually(lambda: transcript.text == "New", seconds=40)
    zombie.send_signal(signal.SIGCONT)
    await eventually(lambda: "lost the claim" in zombie.log.read_text())
    assert (await person.reply(turn))["text"] == "New"
    end.open()
    await reading

    assert transcript.text == "New owner"
    assert "zombie" not in str(transcript.events)
    await person.assert_kept(turn, transcript)
    assert (await person.metered(2))["outputTokens"] < 9999


async def test_a_worker_that_is_told_to_stop_hands_over_without_its_lease(new_stack, model):
    stack = await new_stack(layout=WORKER_APART, lease_seconds=600)
    person, plan = stack.person(), model.plan([say("Old"), Gate()], [say("New"), *finish()])
    turn = await person.start(plan.prompt)
    transcript, reading = await watch(person, turn, "Old")
    await stack.serve("runs")

    assert await stack.process("runs").stop() == 0
    await asyncio.wait_for(reading, 20)

    assert (transcript.text, transcript.types[-1]) == ("New", "run.completed")
    await person.metered(2)
    assert "Traceback" not in stack.logs()


async def test_a_reset_larger_than_a_broker_message_reaches_a_live_reader(new_stack, model):
    stack = await new_stack(layout=WORKER_APART)
    person, long, end = stack.person(), "你🙂" * 400_000, Gate()
    plan = model.plan(first_step(long), [say("Lost"), Gate()], [say("Kept"), end, *finish()])
    turn = await person.start(plan.prompt)
    transcript, reading = await watch(person, turn, long + "Lost")

    await stack.process("runs").stop()
    await stack.process("runs").start()

    await eventually(lambda: transcript.text == long + "Kept")
    assert (await person.reply(turn))["text"] == long + "Kept"
    end.open()
    await reading
    assert len(resets(transcript)) == 1
    await person.assert_kept(turn, transcript)


async def test_a_reply_outlives_the_killing_of_everything(new_stack, breakable_postgres, model):
    stack = await new_stack(postgres=breakable_postgres, lease_seconds=2)
    person, tokens = stack.person(), [f"{number} " for number in range(2000)]
    earlier = await person.start(model.replying("Earlier").prompt)
    finished = await person.follow(earlier)
    plan = model.plan([*paced(tokens), Gate()], [*paced("Second try"), *finish()])
    turn, transcript = await person.send(earlier.conversation_id, plan.prompt), Transcript()
    reading = asyncio.create_task(person.follow_through_faults(turn, transcript))
    await eventually(lambda: len(transcript.text) > 100)

    await asyncio.gather(*(process.kill() for process in stack.processes))
    for server in stack.broker, breakable_postgres:
        server.kill()
    for server in stack.broker, breakable_postgres:
        await asyncio.to_thread(server.start)
    await asyncio.gather(*(process.start() for process in stack.processes))
    await reading

    assert (transcript.text, transcript.types[-1]) == ("Second try", "run.completed")
    await person.assert_kept(turn, transcript)
    assert (await person.follow(earlier)).events == finished.events
    await person.metered(3)
