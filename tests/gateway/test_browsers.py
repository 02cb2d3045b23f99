import pytest

from tests.gateway.calls import post, request

APP = "https://app.example"


@pytest.fixture(scope="module")
async def developer(stack):
    origins = f"https://first.example, {APP}/"
    gateway = await stack.serve("gateway", development=True, cors_origins=origins)
    yield stack.person(gateway=gateway)
    await gateway.stop()


async def preflight(client, origin):
    headers = {
        "Origin": origin,
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization, last-event-id",
    }
    return (await request(client, "OPTIONS", "/graphql", headers)).headers


async def test_only_listed_origins_are_allowed(person, developer):
    allowed = await preflight(developer, APP)

    assert allowed["Access-Control-Allow-Origin"] == APP
    assert "authorization" in allowed["Access-Control-Allow-Headers"]
    assert "Access-Control-Allow-Origin" not in await preflight(developer, f"{APP}.other.example")
    assert "Access-Control-Allow-Origin" not in await preflight(person, APP)


async def test_a_listed_origin_can_read_a_refusal(developer):
    answer = await post(developer, headers={"Origin": APP})

    assert (answer.status, answer.headers["Access-Control-Allow-Origin"]) == (401, APP)


async def test_graphiql_is_served_only_in_development(person, developer):
    assert "GraphiQL" in (await request(developer, "GET", "/graphql", {})).text
    assert (await request(person, "GET", "/graphql", {})).status == 405
