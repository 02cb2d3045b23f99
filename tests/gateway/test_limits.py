import asyncio
import json

import pytest

from tests.gateway.calls import CONVERSATION, listed, post, request
from tests.support.client import CONVERSATION_EVENTS, ApiError
from tests.support.waiting import eventually

KIB, MIB = 2**10, 2**20


def refused(setting, code="invalid_input"):
    return pytest.raises(ApiError, match=f"{code}.*DESKLINE_{setting}")


@pytest.fixture(scope="module")
async def strict_gateway(stack):
    limits = {"max_query_depth": 3, "max_requests_per_second": 5, "max_streams_per_person": 2}
    gateway = await stack.serve("gateway", **limits)
    yield gateway
    await gateway.stop()


@pytest.mark.parametrize(
    "text",
    ["a" * MIB, "🙂" * (MIB // 4), '"\n' * (MIB // 2), "a" + "\x01" * 650_000],
    ids=["letters", "emoji", "doubled by JSON", "six times as long in JSON"],
)
async def test_the_largest_message_reaches_the_model_and_history_whole(person, model, text):
    plan = model.replying("Read")
    text = text[: -len(plan.prompt)] + plan.prompt
    turn = await person.start(text)

    assert (await person.follow(turn)).text == "Read"
    async with person.subscribe(CONVERSATION_EVENTS, id=turn.conversation_id) as events:
        announced = (await anext(events))["payload"]["text"]
    stored = (await person.messages(turn.conversation_id))[0]["text"]
    assert len({text, stored, announced, plan.requests[0]["messages"][-1]["content"]}) == 1


async def test_a_message_is_measured_in_bytes_and_one_more_is_refused(person):
    conversation = await person.create()

    with refused("MAX_MESSAGE_BYTES"):
        await person.send(conversation, "é" * (MIB // 2) + "a")
    assert await person.messages(conversation) == []


async def test_a_body_is_limited_with_or_without_a_declared_length(person):
    largest = b'{"query": "{ __typename }"}'.ljust(4 * MIB)

    async def chunks():
        yield largest
        yield b" "

    assert (await post(person, largest)).status == 200
    declared = await post(person, largest + b" ")
    for answer in declared, await request(person, "POST", "/graphql", data=chunks()):
        assert answer.status == 413
        assert "DESKLINE_MAX_BODY_BYTES" in answer.refusal


async def test_the_values_in_a_body_are_limited(person):
    assert await person.ask("{ __typename }", unused=[0] * 99_990) == "Query"
    with refused("MAX_BODY_VALUES"):
        await person.ask("{ __typename }", unused=[0] * 100_000)


async def test_metadata_and_context_are_limited(person):
    largest = "a" * (64 * KIB - 2)
    conversation = await person.create(metadata=largest)

    with refused("MAX_METADATA_BYTES"):
        await person.create(metadata=largest + "a")
    with refused("MAX_METADATA_BYTES"):
        await person.send(conversation, "Hello", context=largest + "a")
    assert await listed(person) == [conversation]
    assert await person.messages(conversation) == []
    assert (await person.ask(CONVERSATION, id=conversation))["metadata"] == largest


async def test_aliases_are_counted_at_each_use_of_a_fragment(person):
    fragment = "fragment f on Query {" + " ".join(f"a{n}: __typename" for n in range(25)) + "}"

    assert len((await person.execute("{ ...f ...f }" + fragment))["data"]) == 25
    with refused("MAX_QUERY_ALIASES"):
        await person.ask("{ ...f ...f b: __typename }" + fragment)


async def test_depth_is_counted_through_fragments(stack, person, strict_gateway):
    strict = stack.person(gateway=strict_gateway)
    deeper = "{ conversations { nodes { ...f } } } fragment f on Conversation { messages { a } }"

    assert await listed(strict) == []
    with refused("MAX_QUERY_DEPTH"):
        await strict.ask(deeper)
    with refused("MAX_QUERY_DEPTH"):
        await person.ask("{a" * 16 + "}" * 16)


async def test_the_tokens_of_a_query_are_limited(person):
    def query(numbers):
        return f"mutation {{ createConversation(metadata: {json.dumps([0] * numbers)}) {{ id }} }}"

    assert await person.ask(query(4_980))
    with refused("MAX_QUERY_TOKENS"):
        await person.ask(query(5_000))


@pytest.mark.parametrize(
    "query",
    [
        "{ conversations(first: ROWS) { nodes { id } } }",
        "{ conversations { nodes { messages(last: ROWS) { nodes { id } } } } }",
        "{ companies(first: ROWS) { id } }",
        "{ company { people(first: ROWS) { id } } }",
    ],
)
async def test_the_rows_of_a_page_are_limited(person, query):
    await person.create()

    assert await person.ask(query.replace("ROWS", "200"))
    with refused("MAX_PAGE_ROWS"):
        await person.ask(query.replace("ROWS", "201"))


async def test_one_persons_requests_are_limited_and_no_one_elses(stack, strict_gateway):
    eager = stack.person(gateway=strict_gateway)
    answers = await asyncio.gather(*(post(eager) for _ in range(40)))
    slowed = next(answer for answer in answers if answer.status == 429)

    assert "DESKLINE_MAX_REQUESTS_PER_SECOND" in slowed.refusal
    assert slowed.headers["Retry-After"] == "1"
    assert (await post(stack.person(eager.company, gateway=strict_gateway))).status == 200


async def test_open_streams_are_limited_until_one_is_closed(stack, person, strict_gateway):
    conversation = (await person.start("Hello")).conversation_id
    strict = stack.person(person.company, name=person.name, gateway=strict_gateway)

    def stream():
        return strict.post_stream(CONVERSATION_EVENTS, id=conversation)

    async def opens():
        async with stream() as response:
            return (await response.content.readline()).startswith(b"id:")

    async with stream(), stream(), stream() as third:
        assert "DESKLINE_MAX_STREAMS_PER_PERSON" in await third.text()
    await eventually(opens)
