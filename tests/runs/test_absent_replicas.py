import asyncio
import signal

from tests.support.client import showing
from tests.support.model import Gate, say
from tests.support.stack import WORKER_APART


async def test_a_hung_replica_swallows_no_cancel(new_stack, model):
    stack = await new_stack(layout=WORKER_APART)
    person, hung = stack.person(), stack.process("runs")
    turn = await person.start(model.plan([say("Shown"), Gate()]).prompt)
    transcript = await person.follow(turn, until=showing("Shown"))

    hung.send_signal(signal.SIGSTOP)
    async with stack.nats() as connection:
        requests = await connection.subscribe("deskline.request.v1.runs.cancel-run")
        await connection.flush()
        cancelling = asyncio.create_task(person.cancel(turn))
        for _ in "the first attempt", "the second":
            await requests.next_msg(timeout=20)
    hung.send_signal(signal.SIGCONT)
    await cancelling
    await person.follow_through_faults(turn, transcript)
    assert (transcript.types[-1], transcript.text) == ("run.cancelled", "Shown")


async def test_history_says_so_when_a_reply_cannot_be_read(new_stack, model):
    stack = await new_stack(layout=WORKER_APART)
    person = stack.person()
    turn = await person.start(model.plan([say("Shown"), Gate()]).prompt)
    await person.follow(turn, until=showing("Shown"))
    await stack.process("runs").stop()

    query = "query ($id: ID!) { conversation(id: $id) { messages { nodes { complete cursor } } } }"
    result = await person.execute(query, id=turn.conversation_id)
    assert result["data"]["conversation"]["messages"]["nodes"][1] == {
        "complete": False,
        "cursor": 0,
    }
    assert result["errors"][0]["extensions"] == {"code": "unavailable", "retryable": True}
