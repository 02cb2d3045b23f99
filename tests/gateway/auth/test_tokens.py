import time

import pytest

from tests.gateway.calls import listed, post, token
from tests.support.client import ApiError
from tests.support.waiting import eventually


@pytest.mark.parametrize(
    ("header", "reason"),
    [
        (None, "Send the header"),
        ("Bearer", "Send the header"),
        ("Basic YTpi", "Send the header"),
        ("Bearer nonsense", "neither a JWT nor an API key"),
        ("Bearer é.é.é", "neither a JWT nor an API key"),
        ("Bearer dsk_unknown", "unknown or has been revoked"),
    ],
)
async def test_a_request_with_no_usable_credential_is_refused(person, header, reason):
    answer = await post(person, headers={"Authorization": header} if header else {})

    assert (answer.status, answer.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert answer.refusal.startswith("unauthorized")
    assert reason in answer.refusal


@pytest.mark.parametrize(
    ("flaw", "reason"),
    [
        ({"exp": 1}, "expired"),
        ({"nbf": 2**40}, "not yet valid"),
        ({"key": "another secret of thirty-two bytes"}, "Signature"),
        ({"key": None, "algorithm": "none"}, "alg"),
        ({"algorithm": "HS512"}, "alg"),
        *(({"without": [claim]}, claim) for claim in ("sub", "company", "exp")),
        *(({"role": role}, "`role`") for role in ("root", "ADMIN", ["admin"], {}, 1)),
        *(({"sub": sub}, "`sub`") for sub in ("", "a" * 256, "a\0", "\ud800", True, 1.5, ["a"])),
        ({"sub": "key:1"}, "cannot begin"),
        *(({"company": company}, "`company`") for company in ("", None, {"id": "a"})),
        *(({"exp": exp}, "not valid") for exp in ("soon", [], 10**400, float("inf"), float("nan"))),
    ],
    ids=lambda value: ascii(value)[:40],
)
async def test_a_flawed_token_is_refused_with_its_flaw(stack, flaw, reason):
    answer = await post(stack.client(token(**flaw)))

    assert answer.status == 401
    assert reason in answer.refusal


@pytest.mark.parametrize(
    "claims",
    [
        {"sub": 42, "company": 7},
        {"sub": "auth0|é 你.*>", "company": "a b.*>"},
        {"sub": "🙂" * 255, "company": "🙃" * 255},
        {"name": ["not text"], "aud": "something", "iat": 2**40, "exp": 1e300},
        {"name": "a\0\ud800" * 200},
    ],
    ids=lambda value: ascii(value)[:40],
)
async def test_a_token_with_unusual_claims_gets_a_metered_reply(stack, claims):
    client = stack.client(token(**claims))
    assert (await client.follow(await client.start("Hello"))).text == "OK"
    await client.metered(1)


async def test_a_token_with_no_role_is_a_user(stack):
    with pytest.raises(ApiError, match="forbidden: The user role"):
        await stack.client(token()).ask("{ company { id } }")


async def test_a_remembered_token_still_expires(stack):
    client = stack.person(exp=int(time.time()) + 3)
    assert await listed(client) == []

    async def refused():
        return (await post(client)).status == 401

    await eventually(refused)
