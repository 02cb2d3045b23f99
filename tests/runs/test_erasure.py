import signal

from nats.js.errors import NotFoundError

from tests.support.client import showing
from tests.support.model import Gate, call_tool, finish, say
from tests.support.stack import WORKER_APART, unique
from tests.support.waiting import eventually

TABLES = """SELECT format('%I.%I', schemaname, tablename) FROM pg_tables
            WHERE schemaname NOT IN ('pg_catalog', 'information_schema')"""


async def places_holding(stack, text):
    places = set()
    for (table,) in await stack.sql(TABLES):
        if await stack.sql(f"SELECT FROM {table} row WHERE strpos(row::text, $1) > 0", text):
            places.add(table)
    async with stack.nats() as connection:
        jetstream = connection.jetstream()
        for stream in await jetstream.streams_info():
            name = stream.config.name
            for position in range(1, stream.state.last_seq + 1):
                try:
                    message = await jetstream.get_msg(name, position)
                except NotFoundError:
                    continue
                if text.encode() in (message.data or b""):
                    places.add(name)
    return places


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
