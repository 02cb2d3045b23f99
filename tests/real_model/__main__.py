"""A real model answers through the gateway, and Deskline's records of it are checked."""

import argparse
import asyncio
import json
import sys
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import aiohttp
import jwt
from platformdirs import user_cache_path

from tests.load.harness.adapter import Run, RunError, open_client
from tests.load.harness.deskline_adapter import COMPANY, JWT_SECRET, Deskline
from tests.load.harness.deskline_server import deskline_up
from tests.load.harness.home import Home
from tests.load.harness.processes import (
    SetupError,
    adopt_orphans,
    free_port,
    kill_children,
    unwind_on_signals,
)
from tests.load.harness.tokens import Rewrite
from tests.real_model import llama
from tests.support.client import Client

MESSAGE = "In three sentences, why is the sky blue?"
TOOL_MESSAGE = "Use a function: what is the weather in Paris?"
REPLY_WAIT_S, REPORT_WAIT_S = 180, 10

TOOL_AGENT = f"""
[[agent]]
id = "forecaster"
tools = ["get_weather"]

[tools]
modules = [{json.dumps(str(Path(__file__).with_name("weather.py")))}]
"""

USAGE = """query($start: DateTime!, $end: DateTime!) {
  usageReport(period: DAY, from: $start, to: $end) {
    totals { inputTokens cachedInputTokens outputTokens eventCount estimatedEventCount } } }"""


class Check(NamedTuple):
    name: str
    found: object
    expected: object

    @property
    def passed(self) -> bool:
        return self.found == self.expected

    def __str__(self) -> str:
        if self.passed:
            return f"ok      {self.name}"
        return f"FAILED  {self.name}: found {self.found!r}, expected {self.expected!r}"


async def print_reply(deskline: Deskline, run: Run, message: str) -> list[str]:
    """Print the reply as it arrives, and return the pieces that stand at its end."""
    pieces: list[str] = []
    async for update in deskline.send(run, message):
        if isinstance(update, Rewrite):
            print("\n[the reply starts again]")
            pieces, update = [], update.text
        if update:
            pieces.append(update)
            print(update, end="", flush=True)
    print("\n")
    return pieces


async def usage_totals(deskline: Deskline, thread_id: str) -> dict[str, int]:
    """Reports lag, so wait until this one has a model call."""
    now, margin = datetime.now(UTC), timedelta(days=2)
    window = {"start": (now - margin).isoformat(), "end": (now + margin).isoformat()}
    deadline = time.monotonic() + REPORT_WAIT_S
    while True:
        totals = (await deskline.ask(thread_id, USAGE, **window))["totals"]
        if totals["eventCount"] or time.monotonic() > deadline:
            return totals
        await asyncio.sleep(0.1)


async def converse(port: int, model_port: int, message: str) -> list[Check]:
    async with asyncio.timeout(REPLY_WAIT_S), open_client(port) as http:
        deskline = Deskline(http)
        run = Run(await deskline.create_thread())
        print(f"\n> {message}\n")
        pieces = await print_reply(deskline, run, message)
        stored = await deskline.history(run.thread_id)
        totals = await usage_totals(deskline, run.thread_id)
        prompt, generated = await llama.counted_tokens(model_port)
    print(f"llama-server counted {prompt} prompt tokens and {generated} generated")
    print("usageReport has", ", ".join(f"{name} {count}" for name, count in totals.items()))
    usage = {
        "inputTokens": prompt,
        "cachedInputTokens": 0,  # the server is new, so it evaluated the whole prompt
        "outputTokens": generated,
        "eventCount": 1,
        "estimatedEventCount": 0,
    }
    return [
        Check(f"the reply streamed in pieces ({len(pieces)})", len(pieces) > 1, True),
        Check(
            "the stored messages are the text sent and streamed", stored, [message, "".join(pieces)]
        ),
        Check("usageReport has llama-server's counts, with no estimate", totals, usage),
    ]


async def use_a_tool(port: int) -> list[Check]:
    claims = {"sub": "reader", "company": COMPANY, "exp": int(time.time()) + REPLY_WAIT_S}
    async with asyncio.timeout(REPLY_WAIT_S), aiohttp.ClientSession() as http:
        person = Client(http, f"http://127.0.0.1:{port}", jwt.encode(claims, JWT_SECRET))
        reply = await person.follow(await person.start(TOOL_MESSAGE, agentId="forecaster"))
    print(f"\n> {TOOL_MESSAGE}\n", *reply.parts.values(), "", sep="\n")
    outputs = [part["output"] for part in reply.parts.values() if part["type"] == "tool-result"]
    return [
        Check("the model called the tool", outputs[:1], ["It is 21 degrees and sunny in Paris."]),
        Check("the run went on to its end", reply.types[-1], "run.completed"),
    ]


def run_checks() -> list[Check]:
    home = Home(user_cache_path("deskline") / "real-model")
    with ExitStack() as cleanup:
        folder = cleanup.enter_context(home.scratch())
        cleanup.callback(kill_children)

        model_port = free_port()
        model = llama.llama_server(home, model_port)
        cleanup.callback(model.stop)
        print(f"llama-server is ready with {llama.REPOSITORY} after {model.start():.1f} s")

        port, model_url = free_port(), f"http://127.0.0.1:{model_port}/v1"
        log = home.log("deskline")
        server = deskline_up(
            folder, port, log, model=llama.ALIAS, model_url=model_url, more_config=TOOL_AGENT
        )
        cleanup.callback(server.stop)
        print(f"deskline up is ready after {server.start():.1f} s; logs are in {log.parent}")

        return asyncio.run(converse(port, model_port, MESSAGE)) + asyncio.run(use_a_tool(port))


def main() -> int:
    argparse.ArgumentParser("python -m tests.real_model", description=__doc__).parse_args()
    adopt_orphans()
    unwind_on_signals()
    try:
        checks = run_checks()
    except TimeoutError:
        sys.exit(f"The conversation did not finish within {REPLY_WAIT_S} s.")
    except (SetupError, RunError, OSError, aiohttp.ClientError) as error:
        sys.exit(f"{type(error).__name__}: {error}")
    print(*checks, sep="\n")
    return int(not all(check.passed for check in checks))


if __name__ == "__main__":
    sys.exit(main())
