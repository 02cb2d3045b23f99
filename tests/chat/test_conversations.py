import pytest

from tests.gateway.calls import ARCHIVE, CONVERSATION, CONVERSATIONS, RENAME, listed
from tests.support.client import ApiError
from tests.support.waiting import eventually


async def test_a_conversation_keeps_what_it_was_created_with(person):
    metadata = {"z": [1, 2.5, None, 2**70], "a": "é"}
    conversation = await person.create(title=" Plans ", agentId="lead", metadata=metadata)

    found = await person.ask(CONVERSATION, id=conversation)

    assert (found["title"], found["agentId"], found["archived"]) == ("Plans", "lead", False)
    assert [*found["metadata"].items()] == [*metadata.items()]


async def test_an_unknown_agent_is_refused(person):
    with pytest.raises(ApiError, match=r"not_found.*agent"):
        await person.create(agentId="nobody")
    assert await listed(person) == []


@pytest.mark.parametrize(
    ("given", "text", "title"),
    [
        (None, "\n  Plan   the\ttrip\nto Rome", "Plan the trip"),
        (" ", "Hello", "Hello"),
        (None, "word " * 30, "word " * 11 + "word…"),
        (None, "你" * 100, "你" * 59 + "…"),
        ("Mine", "Hello", "Mine"),
    ],
)
async def test_only_an_untitled_conversation_is_titled_by_its_first_message(
    person, given, text, title
):
    turn = await person.start(text, title=given)
    await person.send(turn.conversation_id, "Something else")

    assert (await person.ask(CONVERSATION, id=turn.conversation_id))["title"] == title


async def test_a_rename_needs_a_title_of_a_sensible_length(person):
    conversation = await person.create()
    await person.ask(RENAME, id=conversation, title="🙂" * 200)

    for title, reason in (" ", "empty"), ("a" * 201, "longer than 200"):
        with pytest.raises(ApiError, match=f"invalid_input.*{reason}"):
            await person.ask(RENAME, id=conversation, title=title)
    assert (await person.ask(CONVERSATION, id=conversation))["title"] == "🙂" * 200


async def test_an_archived_conversation_is_listed_apart_until_it_is_restored(person):
    older, newer = await person.create(title="Kept"), await person.create()

    await person.ask(ARCHIVE, id=older)
    assert (await listed(person), await listed(person, archived=True)) == ([newer], [older])
    await person.ask(ARCHIVE, id=older, archived=False)
    assert (await listed(person), await listed(person, archived=True)) == ([newer, older], [])
    assert (await person.ask(CONVERSATION, id=older))["title"] == "Kept"


async def test_pages_give_each_conversation_once_the_last_written_first(person):
    first, *rest = [await person.create() for _ in range(6)]
    await person.send(first, "Hello")

    pages = [await person.ask(CONVERSATIONS, first=2)]
    while pages[-1]["pageInfo"]["hasNextPage"]:
        await person.create()
        after = pages[-1]["pageInfo"]["endCursor"]
        pages.append(await person.ask(CONVERSATIONS, first=2, after=after))

    assert len(pages) == 3
    assert [node["id"] for page in pages for node in page["nodes"]] == [first, *reversed(rest)]


async def test_a_deleted_conversation_is_missing_at_once_and_then_erased(stack, person):
    turn, kept = await person.start("Forget this"), await person.start("Keep this")
    await person.follow(turn)

    assert await person.delete(turn.conversation_id) is True

    assert await person.ask(CONVERSATION, id=turn.conversation_id) is None
    assert await person.status(turn) is None
    assert await listed(person) == [kept.conversation_id]
    for late in person.send(turn.conversation_id, "Late"), person.delete(turn.conversation_id):
        with pytest.raises(ApiError, match="not_found"):
            await late

    async def erased():
        tables = ("messages", "journal", "open_turns")
        parts = [f"SELECT conversation_id AS id, company FROM chat.{name}" for name in tables]
        rows = " UNION ".join([*parts, "SELECT id, company FROM chat.conversations"])
        left = await stack.sql(f"SELECT id FROM ({rows}) r WHERE company = $1", person.company)
        return [row["id"] for row in left] == [kept.conversation_id]

    await eventually(erased)
