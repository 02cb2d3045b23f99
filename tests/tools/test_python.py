import asyncio
import json

import psutil
import pytest
from structlog.testing import capture_logs

from deskline.runs.tools.protocol import NotRunError, OutcomeUnknownError
from deskline.runs.tools.sources import ToolSources
from tests.support.waiting import eventually
from tests.tools.calling import CALLER, UNRULY, call, is_gone, toolbox, written

HEAD = "from deskline.tools import tool\n"


@pytest.fixture(scope="module")
async def box():
    async with toolbox() as opened:
        yield opened


@pytest.fixture
async def tools(box):
    return await box.tools([ToolSources("acme", (UNRULY,))], ["*"])


async def load(box, *modules, env=()):
    return await box.tools([ToolSources(str(modules), tuple(map(str, modules)), env)], ["*"])


async def test_a_function_describes_its_tool(tools):
    spec = tools["book"].spec
    assert (spec.description, spec.effect, spec.roles) == ("Book a table.", "read", {"admin"})
    assert (spec.idempotent, spec.timeout_seconds) == (True, 9)
    assert spec.parameters["required"] == ["day"]
    day = {"type": "string", "format": "date", "description": "When to come."}
    assert spec.parameters["properties"]["day"] == day
    assert tools["pid"].spec.effect == "external-write"
    assert list(tools["whoami"].spec.parameters["properties"]) == ["keep_token_in"]


async def test_arguments_are_validated_completed_and_summarised(tools):
    prepared = await tools["book"].prepare({"day": "2030-01-01"}, CALLER)
    assert prepared.input == {"day": "2030-01-01", "seats": 2, "json": ""}
    assert prepared.summary == "Book 2 on 2030-01-01"
    result = await tools["book"].run(prepared.input, CALLER)
    assert json.loads(result.output) == {"weekday": "Tuesday", "seats": 2}
    with pytest.raises(NotRunError, match=r"/day: Field required.*/seats: .*greater"):
        await call(tools["book"], seats=0)
    with pytest.raises(NotRunError, match="/caller: Extra"):
        await call(tools["whoami"], caller={"user": "boss"})


async def test_preparing_neither_hides_a_secret_nor_converts_twice(tools):
    assert (await tools["pay"].prepare({"key": "k", "cents": 3}, CALLER)).summary == "Pay 300"
    assert (await call(tools["pay"], key="k", cents=3)).output == "k 300"


async def test_globs_choose_and_no_globs_start_nothing():
    sources, before = [ToolSources("acme", (UNRULY,))], psutil.Process().children()
    async with toolbox() as box:
        assert await box.tools(sources, []) == {}
        assert set(psutil.Process().children()) <= set(before)
        assert set(await box.tools(sources, ["p*", "fetch_url"])) == {"pay", "pid", "fetch_url"}


async def test_a_tool_sees_only_the_variables_that_are_listed(monkeypatch):
    for name in "DESKLINE_JWT_SECRET", "OPENAI_API_KEY", "OTEL_EXPORTER_OTLP_HEADERS", "SHOP_KEY":
        monkeypatch.setenv(name, "hidden")
    async with toolbox() as box:
        tools = await load(box, UNRULY, env=("SHOP_KEY",))
        seen = json.loads((await call(tools["variables"])).output)
    assert [name for name, value in seen.items() if value == "hidden"] == ["SHOP_KEY"]


async def test_what_a_tool_does_wrong_is_a_result_and_its_process_stays_warm(tools):
    pid, misbehave = await call(tools["pid"]), tools["misbehave"]
    raised = await call(misbehave, how="raise")
    assert (raised.output, raised.is_error) == ("LookupError: no such customer", True)
    assert (await call(misbehave, how="exit")).is_error
    assert (await call(misbehave, how="print")).output == "quiet"
    huge = await call(misbehave, how="huge")
    assert len(huge.output.encode()) < 2**20 + 200
    assert "output was cut" in huge.output
    assert "display data was left out" in huge.output
    unclean = await call(misbehave, how="unclean")
    assert unclean.output == "a\ufffdb\ufffd"
    assert unclean.display == {"k\ufffd": ["\ufffd\\u0000", None]}
    assert await call(tools["pid"]) == pid


async def test_a_crash_or_a_cancel_ends_only_its_own_call(tools, tmp_path):
    waiting = asyncio.create_task(call(tools["wait_for"], file=str(tmp_path / "go")))
    spinning = asyncio.create_task(call(tools["spin"], note=str(tmp_path / "pids")))
    pids = (await written(tmp_path / "pids")).split()
    with pytest.raises(OutcomeUnknownError):
        await call(tools["misbehave"], how="vanish")
    spinning.cancel()
    await eventually(lambda: all(map(is_gone, pids)))
    (tmp_path / "go").touch()
    assert (await waiting).output == "released"


async def test_processes_are_bounded_and_one_tool_cannot_take_them_all(tmp_path):
    async with toolbox(max_tool_processes=4) as box:
        tools, gate = await load(box, UNRULY), {"file": str(tmp_path / "go")}
        held = [asyncio.create_task(tools["wait_for"].run(gate, CALLER)) for _ in range(2)]
        await eventually(lambda: len(list(tmp_path.iterdir())) == 2)
        pids = await asyncio.gather(*(call(tools["pid"]) for _ in range(50)))
        assert len({result.output for result in pids}) <= 2
        with pytest.raises(NotRunError, match="DESKLINE_MAX_TOOL_PROCESSES"):
            await tools["wait_for"].run(gate, CALLER)
        (tmp_path / "go").touch()
        assert [(await task).output for task in held] == ["released"] * 2


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def f(:", ", line 2: SyntaxError"),
        ("\nimport not_installed", ", line 3: ModuleNotFoundError"),
        ("@tool(effect='write')\ndef f(): ...", ", line 2: ValueError: effect is 'write'"),
        ("@tool\ndef f(*rest): ...", ", line 2: f: TypeError: the parameter rest"),
        ("import os; os._exit(1)", ": the process that was importing it ended"),
    ],
)
async def test_a_broken_module_is_named_and_the_others_work(box, tmp_path, code, message):
    (broken := tmp_path / "broken.py").write_text(HEAD + code)
    with capture_logs() as logs:
        assert "book" in await load(box, broken, UNRULY)
    assert any(entry["event"].startswith(f"{broken}{message}") for entry in logs), logs


async def test_a_revision_follows_only_the_tools_own_code(box, tmp_path):
    async def revision(box=box, rate=2, other=1, hint="int", above=""):
        module = tmp_path / f"m{len(list(tmp_path.iterdir()))}.py"
        module.write_text(
            f"{HEAD}{above}\nRATE = {rate}\ndef other(): return {other}\n"
            f"@tool\ndef price(n: {hint}, tags: set[str] = set('abcdefg')): return n * RATE"
        )
        return (await load(box, module))["price"].spec.revision

    first = await revision()
    async with toolbox() as restarted:
        assert await revision(restarted, other=5, above="# a comment\n\n") == first
    assert len({first, await revision(rate=3), await revision(hint="float")}) == 3


async def test_edits_reach_later_calls_and_a_broken_one_changes_nothing(box, tmp_path):
    module, words = tmp_path / "tools.py", tmp_path / "words.py"
    words.write_text("WORD = 'one'")
    module.write_text(
        f"{HEAD}import os, time, words\n@tool\ndef say(after: str = '.'):\n"
        "    while not os.path.exists(after): time.sleep(0.01)\n    return words.WORD"
    )

    async def says(word):
        return (await call((await load(box, module))["say"])).output == word

    in_flight = asyncio.create_task(call((await load(box, module))["say"], after="go"))
    words.write_text("WORD = 'two'")
    await eventually(lambda: says("two"))
    with capture_logs() as logs:
        words.write_text("WORD = = 'three'")
        await eventually(lambda: any(f"{words}, line 1" in entry["event"] for entry in logs))
    assert await asyncio.gather(*(says("two") for _ in range(3))) == [True] * 3
    (tmp_path / "go").touch()
    assert (await in_flight).output == "one"
