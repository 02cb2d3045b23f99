import signal

from tests.support.client import showing
from tests.support.leftovers import places_holding
from tests.support.model import Gate, call_tool, finish, say
from tests.support.stack import WORKER_APART, unique
from tests.support.waiting import eventually


async def test_deleted_text_is_nowhere_and_a_late_worker_cannot_write_it_back(new_stack, model):
    stack = await new_stack(layout=WORKER_APART, lease_seconds=2)
    person, secret, late, thaw = stack.person(), unique("secret"), stack.process("runs"), Gate()
    kept = await person.start(model.replying("Kept").prompt)
    step = [say(secret), call_tool(secret), *finish("tool_calls")]
    conversation = await person.create(metadata={"note": secret})
    first = model.plan(step, [say(secret), *finish()])
    await person.send(conversation, f"{secret} {first.prompt}", context={"page": secret})
    running = model.plan([say(secret), thaw, say(secret), *finish()])
    turn = await person.send(conversation, running.prompt)
    await person.send(conversation, f"Queued {secret}")
    await person.follow(turn, until=showing(secret))
    assert await places_holding(stack, secret) >= {
        "chat.messages",
        "runs.runs",
        "runs.steps",
        "runs.stretches",
        "DESKLINE_RUN_EVENTS",
    }
    await stack.serve("runs")
    late.send_signal(signal.SIGSTOP)

    await person.delete(conversation)

    async def erased():
        assert not await places_holding(stack, secret)
        return True

    await eventually(erased, seconds=60)
    thaw.open()
    await eventually(lambda: running.in_progress == 0)
    late.send_signal(signal.SIGCONT)
    await eventually(lambda: "lost the claim" in late.log.read_text())
    await late.stop()
    await erased()
    assert await person.status(turn) is None
    assert (await person.follow(kept)).text == "Kept"
    # The stopped worker may swallow the news, so that the other one repeats the call first.
    await person.metered(3 + len(running.requests))
