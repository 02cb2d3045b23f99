import asyncio
import socket

import aiohttp
import pytest

from tests.support.client import RUN_EVENTS, Client, Transcript, showing
from tests.support.model import Gate, finish, paced, say
from tests.support.waiting import eventually


@pytest.fixture
async def on_a_narrow_line(person):
    """The same person, on sockets that the kernel will not grow to hold a whole reply."""

    def narrow_socket(address):
        narrow = socket.socket(*address[:3])
        narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**16)
        return narrow

    connector = aiohttp.TCPConnector(socket_factory=narrow_socket)
    async with aiohttp.ClientSession(connector=connector, read_bufsize=2**14) as http:
        yield Client(http, person.url, person.token)


async def test_many_readers_of_one_run_all_get_the_same_events(person, model):
    gate, tokens = Gate(), [f"{number} " for number in range(50)]
    turn = await person.start(model.plan([say("Go "), gate, *paced(tokens), *finish()]).prompt)
    transcripts = [Transcript() for _ in range(200)]
    readers = asyncio.gather(*(person.follow(turn, each) for each in transcripts))
    await eventually(lambda: all(each.text for each in transcripts))
    gate.open()
    await readers

    assert transcripts[0].text == "Go " + "".join(tokens)
    assert all(each.events == transcripts[0].events for each in transcripts)


async def test_a_slow_reader_holds_up_no_other_and_loses_nothing(person, on_a_narrow_line, model):
    # More than the sockets can hold, and then more messages than the gateway buffers.
    bulk, quick = ["é" * 50_000] * 70, Transcript()
    gates, start, end = [Gate() for _ in range(80)], Gate(), Gate()
    one_by_one = [item for number, gate in enumerate(gates) for item in (gate, say(f"{number} "))]
    plan = model.plan([start, *map(say, bulk), *one_by_one, end, *finish()])
    turn = await person.start(plan.prompt)
    text = "".join(bulk) + "".join(f"{number} " for number in range(80))

    slow = Transcript()
    async with (
        on_a_narrow_line.subscribe(RUN_EVENTS, **turn.where) as unread,
        person.subscribe(RUN_EVENTS, **turn.where) as events,
    ):
        start.open()
        while gates:
            quick.apply(await anext(events))
            if len(quick.text) >= 70 * 50_000:
                gates.pop(0).open()
        quick.apply(await anext(events))
        assert quick.text == text
        while slow.cursor < quick.cursor:
            slow.apply(await anext(unread))
        end.open()
        async for event in unread:
            slow.apply(event)

    assert slow.text == text
    await person.assert_kept(turn, slow)


async def test_a_reader_that_hangs_up_is_let_go(new_stack, model):
    stack = await new_stack()
    person = stack.person()
    turn = await person.start(model.plan([say("Wait"), Gate()]).prompt)
    await person.follow(turn, until=showing("Wait"))

    async def open_streams(count):
        return await stack.process("gateway").metric("deskline_streams_open") == count

    async with person.subscribe(RUN_EVENTS, **turn.where):
        await eventually(lambda: open_streams(1))
    await eventually(lambda: open_streams(0))
