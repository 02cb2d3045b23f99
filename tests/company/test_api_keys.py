from datetime import UTC, datetime, timedelta
from hashlib import sha256

import pytest

from tests.gateway.calls import CREATE_KEY, REVOKE_KEY, listed, post
from tests.support.client import ApiError
from tests.support.waiting import eventually


@pytest.fixture
def admin(stack):
    return stack.person(role="admin")


async def until_refused(client, reason):
    async def refused():
        answer = await post(client)
        return answer.status == 401 and reason in answer.refusal

    await eventually(refused)


async def test_a_key_is_a_person_of_its_own_in_its_company(stack, admin):
    own = await admin.create()
    client = stack.client((await admin.ask(CREATE_KEY, role="ADMIN"))["secret"])
    turn = await client.start("Hello")

    assert (await client.follow(turn)).text == "OK"
    assert await client.ask("{ company { id } }") == {"id": admin.company}
    assert (await listed(client), await listed(admin)) == ([turn.conversation_id], [own])


async def test_only_the_digest_of_a_key_is_kept(stack, admin):
    secret = (await admin.ask(CREATE_KEY))["secret"]
    await stack.client(secret).create()

    (row,) = await stack.sql("SELECT * FROM company.api_keys WHERE company = $1", admin.company)
    assert row["digest"] == sha256(secret.encode()).hexdigest()
    assert secret[4:-4] not in f"{[*row.values()]} {stack.logs()}"
    assert await admin.ask("{ company { apiKeys { hint } } }") == {
        "apiKeys": [{"hint": secret[-4:]}]
    }


@pytest.mark.parametrize(
    ("role", "beyond"),
    [
        ("USER", "{ company { id } }"),
        ("VIEWER", "mutation { createConversation { id } }"),
        ("MEMBER", CREATE_KEY),
        ("ADMIN", 'mutation { createApiKey(name: "up", role: PLATFORM) { secret } }'),
    ],
)
async def test_a_key_can_do_no_more_than_its_role(stack, admin, role, beyond):
    client = stack.client((await admin.ask(CREATE_KEY, role=role))["secret"])

    with pytest.raises(ApiError, match="forbidden"):
        await client.ask(beyond)


async def test_a_key_stops_working_when_it_expires(stack, admin):
    expiry = (datetime.now(UTC) + timedelta(seconds=2)).isoformat()
    client = stack.client((await admin.ask(CREATE_KEY, expiresAt=expiry))["secret"])

    assert await listed(client) == []
    await until_refused(client, "expired")


@pytest.mark.parametrize("expiry", ["2020-01-01T00:00:00Z", "2999-01-01T00:00:00"])
async def test_an_expiry_must_be_a_future_instant(admin, expiry):
    with pytest.raises(ApiError, match="invalid_input: `expiresAt`"):
        await admin.ask(CREATE_KEY, expiresAt=expiry)


async def test_only_its_own_company_revokes_a_key(stack, admin):
    key = await admin.ask(CREATE_KEY)
    client, key_id = stack.client(key["secret"]), key["apiKey"]["id"]

    with pytest.raises(ApiError, match="not_found"):
        await stack.person(role="admin").ask(REVOKE_KEY, id=key_id)
    assert await listed(client) == []

    revoked = await admin.ask(REVOKE_KEY, id=key_id)
    await until_refused(client, "revoked")
    assert await admin.ask(REVOKE_KEY, id=key_id) == revoked
