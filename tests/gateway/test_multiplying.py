"""Short requests that would make something very large."""

import pytest

from tests.support.client import ApiError


async def test_a_variable_cannot_be_repeated_past_the_body_limit(person):
    query = "mutation ($a: JSON) { createConversation(metadata: [COPIES]) { metadata } }"
    assert await person.ask(query.replace("COPIES", "$a $a"), a="x") == {"metadata": ["x", "x"]}
    with pytest.raises(ApiError, match=r"invalid_input.*DESKLINE_MAX_BODY_BYTES"):
        await person.ask(query.replace("COPIES", "$a " * 100), a="x" * 1_000_000)


async def test_aliases_cannot_multiply_a_page(person):
    turn = await person.start("x" * 1_000_000)
    copies = " ".join(f"a{number}: text" for number in range(50))
    query = (
        f"query ($id: ID!) {{ conversation(id: $id) {{ messages {{ nodes {{ {copies} }} }} }} }}"
    )
    with pytest.raises(ApiError, match=r"invalid_input.*DESKLINE_MAX_PAGE_BYTES"):
        await person.ask(query, id=turn.conversation_id)


async def test_attempts_do_not_nest(person):
    with pytest.raises(ApiError, match="Cannot query field 'attempts'"):
        await person.ask('{ run(id: "any") { attempts { attempts { id } } } }')
