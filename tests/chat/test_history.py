import pytest

from tests.support.client import ApiError

PAGE = """query ($id: ID!, $last: Int, $before: String) { conversation(id: $id) {
  messages(last: $last, before: $before) {
    nodes { id role text parts } pageInfo { hasPreviousPage hasNextPage startCursor } } } }"""


async def page(person, conversation, **arguments):
    return (await person.ask(PAGE, id=conversation, **arguments))["messages"]


async def pages_backwards(person, conversation, **arguments):
    pages = [await page(person, conversation, **arguments)]
    while pages[-1]["pageInfo"]["hasPreviousPage"]:
        before = pages[-1]["pageInfo"]["startCursor"]
        pages.append(await page(person, conversation, before=before, **arguments))
    return pages


async def test_history_is_paged_from_its_end_with_each_page_oldest_first(person):
    conversation = await person.create()
    turns = [await person.send(conversation, text) for text in "abcd"]
    await person.follow(turns[-1])

    pages = await pages_backwards(person, conversation, last=3)

    texts = [[node["text"] for node in each["nodes"]] for each in pages]
    assert texts == [["OK", "d", "OK"], ["b", "OK", "c"], ["a", "OK"]]
    assert [each["pageInfo"]["hasNextPage"] for each in pages] == [False, True, True]
    assert pages[-1]["nodes"][0]["parts"] == [{"id": "p1", "type": "text", "text": "a"}]


async def test_an_empty_page_says_whether_there_is_more(person):
    turn = await person.start("Hello")

    for conversation, arguments, more in [
        (await person.create(), {}, False),
        (turn.conversation_id, {"last": 0}, True),
        (turn.conversation_id, {"before": turn.message_id}, False),
    ]:
        found = await page(person, conversation, **arguments)
        assert (found["nodes"], found["pageInfo"]["hasPreviousPage"]) == ([], more)


async def test_a_cursor_from_elsewhere_is_refused(person):
    turn, other = await person.start("Here"), await person.start("There")

    for before in other.reply_id, "0", "", "x", "9" * 30:
        with pytest.raises(ApiError, match="invalid_input: `before`"):
            await page(person, turn.conversation_id, before=before)


async def test_a_page_ends_at_its_byte_limit_and_the_next_goes_on_from_there(person):
    conversation, expected = await person.create(), []
    for _ in range(9):
        turn = await person.send(conversation, "a" * 2**20)
        await person.cancel(turn)
        expected += [turn.message_id, turn.reply_id]

    newest, oldest = await pages_backwards(person, conversation)

    assert sum(node["role"] == "USER" for node in newest["nodes"]) == 7
    assert [node["id"] for node in oldest["nodes"] + newest["nodes"]] == expected
    await person.delete(conversation)
