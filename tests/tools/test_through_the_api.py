import asyncio
import json
import sys

import jwt
import pytest

from deskline.cli.ports import free_port
from tests.support.client import ApiError
from tests.support.model import call_tool, finish, say
from tests.support.stack import TEMPLATE, open_stack
from tests.support.waiting import eventually
from tests.tools.calling import MCP_SERVER, UNRULY, http_mcp_server, is_gone, written

TOOLS = """
[policy]
mode = "full"

[tools]
modules = [{module}]

[[mcp]]
id = "local"
command = {python}
args = [{server}]

[[mcp]]
id = "remote"
url = {url}
"""


@pytest.fixture(scope="module")
async def installation(postgres, model, tmp_path_factory):
    async with http_mcp_server(free_port()) as url:
        values = {"module": UNRULY, "python": sys.executable, "server": MCP_SERVER, "url": url}
        config = TEMPLATE + TOOLS.format_map({k: json.dumps(v) for k, v in values.items()})
        folder = tmp_path_factory.mktemp("stack")
        async with open_stack(postgres, folder, model.url, configs=[config]) as stack:
            yield stack


def calling(model, *calls):
    chunks = [call_tool(name, arguments, index) for index, (name, arguments) in enumerate(calls)]
    return model.plan([*chunks, *finish("tool_calls")], [say("Done"), *finish()])


def given_to_the_model(plan):
    return [m["content"] for m in plan.requests[1]["messages"] if m["role"] == "tool"]


async def test_a_tool_knows_its_caller_and_can_prove_it(installation, model, tmp_path):
    person = installation.person(plan="gold")
    plan = calling(model, ("whoami", {"keep_token_in": str(tmp_path / "token")}))
    turn = await person.send(await person.create(), plan.prompt, context={"page": "/cart"})
    parts = (await person.follow(turn)).parts.values()

    (seen,) = (part["display"] for part in parts if part["type"] == "tool-result")
    assert (seen["company"], seen["user"], seen["role"]) == (person.company, person.name, "member")
    assert (seen["run_id"], seen["conversation_id"]) == (turn.run_id, turn.conversation_id)
    assert (seen["agent_id"], seen["context"]) == ("lead", {"page": "/cart"})
    assert seen["claims"]["plan"] == "gold"
    assert seen["idempotency_key"]
    assert seen["token"] == "[token removed]"
    assert given_to_the_model(plan) == ["My token is [token removed]"]

    token = (tmp_path / "token").read_text()
    keys = jwt.PyJWKClient(f"{installation.url}/.well-known/jwks.json")
    key = await asyncio.to_thread(keys.get_signing_key_from_jwt, token)
    claims = jwt.decode(token, key, ["ES256"], audience="deskline-tools", issuer="deskline")
    assert (claims["sub"], claims["company"]) == (person.name, person.company)
    with pytest.raises(ApiError, match="unauthorized"):
        await installation.client(token).create()


async def test_a_real_mcp_server_answers_over_each_transport(installation, model):
    person = installation.person()
    plan = calling(model, ("local__add", {"a": 1, "b": 2}), ("remote__add", {"a": 5}))
    assert (await person.follow(await person.start(plan.prompt))).text == "Done"
    assert given_to_the_model(plan) == ["3", "15"]


async def test_busy_tools_stall_no_stream_and_die_with_their_worker(installation, model, tmp_path):
    person, notes = installation.person(), [tmp_path / "python", tmp_path / "mcp"]
    plan = calling(
        model, ("spin", {"note": str(notes[0])}), ("local__spin", {"note": str(notes[1])})
    )
    await person.start(plan.prompt)
    pids = [pid for note in notes for pid in (await written(note)).split()]
    assert (await person.follow(await person.start(model.replying("Hi").prompt))).text == "Hi"

    await installation.process("runs").kill()
    try:
        await eventually(lambda: all(map(is_gone, pids)))
    finally:
        await installation.process("runs").start()
