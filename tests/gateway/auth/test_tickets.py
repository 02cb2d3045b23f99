import time
from datetime import datetime

from tests.gateway.calls import CREATE_KEY, REVOKE_KEY, TICKET, post, request
from tests.support.waiting import eventually


async def ticketed_turn(client):
    turn = await client.start("Hello")
    return turn, await client.ask(TICKET, id=turn.run_id)


async def open_with(client, turn, ticket):
    where = {"runId": turn.run_id, "conversationId": turn.conversation_id, "ticket": ticket}
    return await request(client, "GET", "/runs/events", headers={}, params=where)


async def until_refused(client, turn, ticket):
    async def refused():
        return (await open_with(client, turn, ticket)).status == 401

    await eventually(refused)


async def test_a_ticket_opens_its_own_run_and_no_other(person):
    turn, issued = await ticketed_turn(person)
    later = await person.send(turn.conversation_id, "Again")

    assert "run.completed" in (await open_with(person, turn, issued["ticket"])).text
    assert (await open_with(person, later, issued["ticket"])).status == 401


async def test_a_ticket_is_no_token_and_a_token_no_ticket(stack, person):
    turn, issued = await ticketed_turn(person)

    assert (await post(stack.client(issued["ticket"]))).status == 401
    for wrong in person.token, issued["ticket"][:-4], "é\0":
        assert (await open_with(person, turn, wrong)).status == 401


async def test_a_ticket_expires_with_its_token(stack, person):
    turn, expiry = await person.start("Hello"), int(time.time()) + 3
    brief = stack.person(person.company, name=person.name, exp=expiry)
    issued = await brief.ask(TICKET, id=turn.run_id)

    assert datetime.fromisoformat(issued["expiresAt"]).timestamp() == expiry
    await until_refused(person, turn, issued["ticket"])


async def test_a_ticket_ends_when_its_key_is_revoked(stack):
    admin = stack.person(role="admin")
    key = await admin.ask(CREATE_KEY)
    turn, issued = await ticketed_turn(stack.client(key["secret"]))
    assert (await open_with(admin, turn, issued["ticket"])).status == 200

    await admin.ask(REVOKE_KEY, id=key["apiKey"]["id"])
    await until_refused(admin, turn, issued["ticket"])
