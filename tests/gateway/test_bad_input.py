import json
import random

import pytest
from graphql import get_introspection_query

from tests.gateway.calls import CONVERSATION, CONVERSATIONS, CREATE_KEY, listed, post, request
from tests.support.client import CONVERSATION_EVENTS, RUN_EVENTS, SEND, ApiError

CREATE = "mutation ($m: JSON) { createConversation(metadata: $m) { metadata } }"


def short(value):
    return ascii(value)[:40]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (b"", "not JSON"),
        (b'{"query": "{', "not JSON"),
        (b'{"query": "\xff"}', "not UTF-8 at byte 11"),
        (b'{"query": "{a}", "variables": {"a": NaN}}', "NaN"),
        (b'{"query": "{a}", "variables": {"a": %b}}' % (b"9" * 5000), "digits"),
        (b"[" * 100_000, "nested"),
        (b"[" * 70 + b"]" * 70, "nested"),
        (b"[]", "array"),
        (b"{}", "query"),
        (b'{"query": 1}', "query"),
        (b'{"query": "{a}", "variables": "{}"}', "variables"),
    ],
    ids=short,
)
async def test_a_malformed_body_is_a_400_that_names_the_cause(person, body, reason):
    answer = await post(person, body)

    assert answer.status == 400
    assert answer.refusal.startswith("invalid_input")
    assert reason in answer.refusal


async def test_a_body_may_begin_with_a_byte_order_mark(person):
    answer = await post(person, b'\xef\xbb\xbf{"query": "{ __typename }"}')

    assert json.loads(answer.text) == {"data": {"__typename": "Query"}}


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("", "Syntax Error"),
        ("{ conversations {", "Syntax Error"),
        ("{ conversatons }", "Did you mean 'conversations'"),
        ("{ ...a } fragment a on Query { ...a }", "within itself"),
        ("query a { __typename } query b { __typename }", "operation name"),
        ("query ($id: ID!) { run(id: $id) { id } }", r"\$id"),
        ("{" + "a{" * 1000 + "a" + "}" * 1001, "nested too deeply"),
        ("{" + "__typename " * 2000 + "}", "repeats too many fields"),
        ("\n" * 500_000 + "{ nothing }", "nothing"),
        ('{ run(id: "\\ud800") { id } }', "Invalid Unicode escape"),
        ("{ conversations(first: 2147483648) { nodes { id } } }", "32-bit"),
        ("{ conversations(first: -1) { nodes { id } } }", "`first` cannot be negative"),
        ("{ companies(offset: -1) { id } }", "`offset` cannot be negative"),
        ('{ conversations(after: "é") { nodes { id } } }', "`after` is not a cursor"),
        ("mutation { createConversation(metadata: [1e999]) { id } }", "64-bit float"),
        ("mutation { createConversation(metadata: " + "9" * 5000 + ") { id } }", "64-bit float"),
        ('subscription { conversationEvents(conversationId: "a") { type } }', "event-stream"),
    ],
    ids=short,
)
async def test_a_bad_query_is_refused_with_its_cause(person, query, reason):
    with pytest.raises(ApiError, match=f"invalid_input.*{reason}"):
        await person.ask(query)
    assert await listed(person) == []


@pytest.mark.parametrize("number", ["1e999", "-" + "9" * 4300], ids=short)
async def test_a_number_that_cannot_be_kept_is_refused_and_not_changed(person, number):
    body = json.dumps({"query": CREATE, "variables": {"m": ["?"]}}).replace('"?"', number)

    assert "64-bit float" in (await post(person, body.encode())).refusal


async def test_a_json_literal_may_hold_variables_that_were_not_given(person):
    query = """mutation ($a: JSON, $b: JSON) {
      createConversation(metadata: {a: $a, list: [$b]}) { metadata } }"""

    assert await person.ask(query, a=1) == {"metadata": {"a": 1, "list": [None]}}


async def test_nul_and_half_pairs_are_cleaned_alike_everywhere(person):
    dirty, cleaned = "a\0b\ud83dc🙂", "a\ufffdb\ufffdc🙂"
    conversation = await person.create(title=dirty, metadata={dirty: [dirty]})
    turn = await person.send(conversation, dirty, idempotencyKey=dirty, context=dirty)
    literal = 'mutation { createConversation(title: "a\\u0000", metadata: "\\u{0}") { FIELDS } }'

    stored = await person.ask(CONVERSATION, id=conversation)
    assert (stored["title"], stored["metadata"]) == (cleaned, {cleaned: [cleaned]})
    assert (await person.follow(turn)).types[-1] == "run.completed"
    assert (await person.messages(conversation))[0]["text"] == cleaned
    created = await person.ask(literal.replace("FIELDS", "title metadata"))
    assert created == {"title": "a\ufffd", "metadata": "\ufffd"}


@pytest.mark.parametrize("cursor", ["x", "-1", "1.5", "2147483648", "9" * 15, "9" * 40])
async def test_a_bad_stream_cursor_is_refused(person, cursor):
    turn = await person.start("Hello")
    where = {"runId": turn.run_id, "conversationId": turn.conversation_id}

    for query in RUN_EVENTS, CONVERSATION_EVENTS:
        opening = person.subscribe(
            query, {"Last-Event-ID": cursor}, **where, id=turn.conversation_id
        )
        async with opening as events:
            with pytest.raises(ApiError, match="invalid_input"):
                await anext(events)
    answer = await request(person, "GET", "/runs/events", params={**where, "after": cursor})
    assert (answer.status, json.loads(answer.text)["code"]) == (400, "invalid_input")


async def test_a_null_for_a_subscriptions_directive_is_refused(person):
    query = """subscription ($id: ID!, $skip: Boolean = true) {
      conversationEvents(conversationId: $id) { type @skip(if: $skip) } }"""

    async with person.subscribe(query, id=await person.create(), skip=None) as events:
        with pytest.raises(ApiError, match=r"invalid_input.*\$skip"):
            await anext(events)


@pytest.mark.parametrize(
    ("path", "status", "code"),
    [("/nothing", 404, "not_found"), ("/runs/events", 400, "invalid_input")],
)
async def test_other_routes_refuse_with_an_error_and_a_code(person, path, status, code):
    answer = await request(person, "GET", path)

    assert (answer.status, json.loads(answer.text)["code"]) == (status, code)


async def test_the_usual_introspection_query_is_within_the_limits(person):
    assert (await person.ask(get_introspection_query()))["queryType"]["name"] == "Query"


ODD_VALUES = [
    *(None, True, 0, -1, 2**31 - 1, 2**31, 2**64, 10**400, 1.5, [], [None], {"a": {}}),
    *("", " ", "\0", "\ud800", "a" * 300, "1", "9" * 19, "=", "2030-01-01", "2030-02-30T00:00Z"),
    *("0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "9999-12-31T24:00:00Z"),
]


async def test_no_variable_causes_an_internal_error(stack):
    admin, dice = stack.person(role="admin"), random.Random(1)
    conversation = (await admin.start("Hello")).conversation_id
    history = """query ($id: ID!, $last: Int, $before: String) {
      conversation(id: $id) { messages(last: $last, before: $before) { nodes { id } } } }"""
    usage = """query ($from: DateTime!, $to: DateTime!) {
      usageReport(period: DAY, from: $from, to: $to) { totals { eventCount } } }"""
    operations = {
        CONVERSATIONS: {"first": 1, "after": None},
        CREATE: {"m": None},
        CREATE_KEY: {"name": "ci", "expiresAt": None},
        SEND: {"id": conversation, "text": "a", "idempotencyKey": None, "context": None},
        history: {"id": conversation, "last": 1, "before": None},
        usage: {"from": "2020-01-01T00:00Z", "to": "2040-01-01T00:00Z"},
    }

    for _ in range(400):
        query, good = dice.choice([*operations.items()])
        variables = good | {dice.choice([*good]): dice.choice(ODD_VALUES)}
        errors = (await admin.execute(query, **variables)).get("errors", [])
        assert "internal" not in {e["extensions"]["code"] for e in errors}, (query, variables)
