import asyncio

import asyncpg
import pytest

from tests.support.client import ApiError
from tests.support.waiting import eventually

SET_ASIDE = "{ setAsideFacts(service: USAGE) { id subject fact error } }"
REPLAY = "mutation ($id: ID!) { replayFact(service: USAGE, id: $id) }"
USAGE_APART = [("gateway", "company", "chat", "runs"), ("usage",)]
BLOCKED = """SELECT extract(epoch FROM now() - query_start) FROM pg_stat_activity
             WHERE datname = current_database() AND wait_event_type = 'Lock'"""


async def answer(person):
    assert (await person.follow(await person.start("Hello"))).text == "OK"


async def test_calls_made_while_usage_is_down_are_counted_when_it_returns(new_stack):
    stack = await new_stack(layout=USAGE_APART)
    person = stack.person()
    await stack.process("usage").kill()

    await asyncio.gather(*(answer(person) for _ in range(20)))
    assert await stack.ready()
    with pytest.raises(ApiError, match=r"unavailable: .*usage"):
        await person.usage()

    await stack.process("usage").start()
    assert (await person.metered(20))["outputTokens"] == 100


async def test_the_gateway_is_ready_only_while_a_message_can_be_answered(new_stack):
    stack = await new_stack(layout=[("gateway", "company", "usage"), ("chat",), ("runs",)])

    for service in "chat", "runs":
        assert await stack.ready()
        await stack.process(service).stop()
        async with stack.http.get(f"{stack.url}/readyz") as response:
            assert response.status == 503
            assert service in (await response.json())["error"]
        await stack.process(service).start()

    await answer(stack.person())


async def test_a_fact_that_always_fails_is_set_aside_listed_and_replayed(new_stack):
    stack = await new_stack()
    unlucky, other, operator = (
        stack.person("unlucky"),
        stack.person(),
        stack.person(role="platform"),
    )
    await stack.sql("ALTER TABLE usage.ledger ADD CONSTRAINT fault CHECK (company <> 'unlucky')")

    await asyncio.gather(answer(other), answer(unlucky), answer(other))

    await other.metered(2)
    (fact,) = await eventually(lambda: operator.ask(SET_ASIDE))
    assert fact["fact"]["company"] == "unlucky"
    assert "fault" in fact["error"]
    with pytest.raises(ApiError, match="conflict"):
        await operator.ask(REPLAY, id=fact["id"])
    await stack.sql("ALTER TABLE usage.ledger DROP CONSTRAINT fault")
    assert await operator.ask(REPLAY, id=fact["id"])
    await unlucky.metered(1)
    assert await operator.ask(SET_ASIDE) == []


async def test_a_message_that_is_no_bundle_of_facts_blocks_nothing(new_stack):
    stack = await new_stack()
    person, operator = stack.person(), stack.person(role="platform")
    async with stack.nats() as connection:
        for body in b"not JSON", b"\0\xff", b'[{"fact": "\xff"}]', b'[{"fact": {"a": "\\u0000"}}]':
            await connection.jetstream().publish("deskline.fact.v1.runs.model-called", body)

    await answer(person)

    await person.metered(1)
    assert len(await operator.ask(SET_ASIDE)) == 4


async def test_a_handler_slower_than_the_ack_wait_is_not_run_twice_at_once(new_stack):
    stack = await new_stack(layout=[*USAGE_APART, ("usage",)])
    person = stack.person()
    async with stack.nats() as broker:
        consumers = await broker.jetstream().consumers_info("DESKLINE_FACTS")
    ack_wait = max(consumer.config.ack_wait for consumer in consumers)
    handlers_at_once = set()

    async def outlasted():
        waits = await stack.sql(BLOCKED)
        handlers_at_once.add(len(waits))
        return any(seconds > ack_wait + 1.5 for (seconds,) in waits)

    obstacle = await asyncpg.connect(stack.database_url)
    try:
        await obstacle.execute("BEGIN; LOCK usage.ledger IN EXCLUSIVE MODE")
        await answer(person)
        await eventually(outlasted)
    finally:
        await obstacle.close()

    assert max(handlers_at_once) == 1
    await person.metered(1)
