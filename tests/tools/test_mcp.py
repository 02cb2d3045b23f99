import asyncio
import sys

import jwt
import pytest
from msgspec.structs import replace

from deskline.cli.ports import free_port
from deskline.contracts.config import McpConfig
from deskline.runs.tools.protocol import NotRunError, OutcomeUnknownError
from deskline.runs.tools.sources import ToolSources
from tests.support.waiting import eventually
from tests.tools.calling import CALLER, MCP_SERVER, call, http_mcp_server, toolbox, written


def sources(**entry):
    return [ToolSources("acme", mcp=(McpConfig("s", **entry),))]


async def cancel_stops_the_work(tools, note):
    hanging = asyncio.create_task(call(tools["s__hang"], note=str(note)))
    await written(note)
    hanging.cancel()
    await eventually(lambda: "stopped" in note.read_text())


async def test_a_stdio_server_is_used_as_the_operator_says_and_restarted(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_KEY", "1")
    monkeypatch.setenv("MODEL_KEY", "2")
    entry = {"args": [MCP_SERVER], "env": ["SHOP_KEY"], "effects": {"variables": "read"}}
    async with toolbox() as box:
        tools = await box.tools(sources(command=sys.executable, **entry), ["s__*"])
        assert tools["s__add"].spec.effect == "external-write"
        assert tools["s__variables"].spec.effect == "read"
        seen = (await call(tools["s__variables"])).output.split()
        assert ("SHOP_KEY" in seen, "MODEL_KEY" in seen) == (True, False)

        assert (await tools["s__add"].prepare({"a": 1}, CALLER)).input == {"a": 1, "b": 10}
        with pytest.raises(NotRunError, match="at /a"):
            await call(tools["s__add"], a="one")
        (renamed,) = (name for name in tools if name.startswith("s__odd_name_"))
        assert (await call(tools[renamed])).output == "dotted"
        assert (await call(tools["s__odd_name"])).is_error
        await cancel_stops_the_work(tools, tmp_path / "note")

        with pytest.raises(OutcomeUnknownError):
            await call(tools["s__crash"], tally=str(tmp_path / "tally"))
        assert (await call(tools["s__add"], a=1)).output == "11"
        assert (tmp_path / "tally").read_text() == "x"


async def test_an_http_server_gets_each_callers_token_and_may_come_and_go(tmp_path, monkeypatch):
    monkeypatch.setenv("SERVER_KEY", "sesame")
    port = free_port()
    configured = sources(url=f"http://127.0.0.1:{port}/mcp", credential_env="SERVER_KEY")
    async with toolbox() as box:
        assert list(await box.tools(configured, ["*"])) == ["fetch_url"]
        async with http_mcp_server(port) as url:
            tools = await eventually(lambda: box.tools(configured, ["s__*"]))

            async def token_of(person):
                kept, caller = tmp_path / person, replace(CALLER, person=person)
                result = await tools["s__headers"].run({"keep_in": str(kept)}, caller)
                assert result.output == "[token removed] Bearer sesame"
                claims = jwt.decode(kept.read_text().split()[0], options={"verify_signature": 0})
                return claims["sub"], claims["aud"]

            people = [f"p{n}" for n in range(8)]
            assert await asyncio.gather(*map(token_of, people)) == [(p, url) for p in people]
            await cancel_stops_the_work(tools, tmp_path / "note")
            with pytest.raises(OutcomeUnknownError):
                await call(tools["s__crash"], tally=str(tmp_path / "tally"))
        with pytest.raises(NotRunError, match="cannot be reached"):
            await call(tools["s__add"], a=1)
        async with http_mcp_server(port):
            assert (await call(tools["s__add"], a=1)).output == "11"
    assert (tmp_path / "tally").read_text() == "x"


async def test_a_command_that_does_not_exist_leaves_the_other_tools():
    async with toolbox() as box:
        assert list(await box.tools(sources(command="/no/such/program"), ["*"])) == ["fetch_url"]
