import asyncio
import time

import pytest

from tests.support.client import CONVERSATION_EVENTS, RUN_EVENTS, ApiError, Transcript, showing
from tests.support.model import Gate, finish, say
from tests.support.waiting import eventually


async def test_a_stream_ends_when_its_token_expires_and_a_new_token_resumes(stack, person, model):
    gate, transcript = Gate(), Transcript()
    turn = await person.start(model.plan([say("A"), gate, say("B"), *finish()]).prompt)
    await person.follow(turn, until=showing("A"))
    brief = stack.person(person.company, name=person.name, exp=int(time.time()) + 4)

    with pytest.raises(ApiError, match=r"unauthorized: .*expired"):
        await brief.follow(turn, transcript)

    assert transcript.text == "A"
    gate.open()
    assert (await person.follow(turn, transcript)).text == "AB"


async def test_a_stream_ends_when_its_key_is_revoked(new_stack, model):
    stack = await new_stack(heartbeat_seconds=0.2)
    admin = stack.person(role="admin")
    key = await admin.ask('mutation { createApiKey(name: "app") { secret apiKey { id } } }')
    app, transcript = stack.client(key["secret"]), Transcript()
    turn = await app.start(model.plan([say("A"), Gate()]).prompt)
    reading = asyncio.create_task(app.follow(turn, transcript))
    await eventually(lambda: transcript.text)

    await admin.ask("mutation ($id: ID!) { revokeApiKey(id: $id) { id } }", id=key["apiKey"]["id"])

    with pytest.raises(ApiError, match=r"unauthorized: .*revoked"):
        await reading


async def test_streams_end_when_their_conversation_is_deleted(person, model):
    turn = await person.start(model.plan([say("A"), Gate()]).prompt)
    queued = await person.send(turn.conversation_id, "And then?")
    await person.follow(turn, until=showing("A"))

    async def ending(events):
        try:
            return [event["type"] async for event in events][-1]
        except ApiError as error:
            return error.code

    async with (
        person.subscribe(RUN_EVENTS, **turn.where) as running,
        person.subscribe(RUN_EVENTS, **queued.where) as waiting,
        person.subscribe(CONVERSATION_EVENTS, id=turn.conversation_id) as conversation,
    ):
        await person.delete(turn.conversation_id)
        assert await ending(conversation) == "not_found"
        assert {await ending(running), await ending(waiting)} <= {"run.cancelled", "not_found"}

    with pytest.raises(ApiError, match="not_found"):
        await person.follow(turn)
