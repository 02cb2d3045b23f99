"""Measure what only Deskline is asked here: parked runs, decisions, tools and take-over."""

import argparse
import asyncio
import json
import os
import signal
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import aiohttp
import jwt
import uvloop

from tests.load.harness.deskline_server import EXECUTABLE, OUTSIDE_SERVERS
from tests.load.harness.meter import tree_cpu_seconds, tree_pss_mib
from tests.load.harness.processes import (
    Command,
    Service,
    adopt_orphans,
    answers_200,
    free_port,
    unwind_on_signals,
)
from tests.support.client import RUN_EVENTS, Client
from tests.support.stack import SECRET
from tests.support.tools import decide, parked, pending_approval, seeing
from tests.support.waiting import eventually

APPS = Path(__file__).parent / "apps"
PEOPLE, AT_ONCE, SAMPLES = 1000, 32, 200
SETTLE_S, IDLE_S = 70, 30  # autovacuum comes within a minute of a load
LONG_CONVERSATION = 2000
RUNS = """{ company { agentRuns(limit: 50) {
  id status attempts { id } steps { label deep { output } } } } }"""


def show(label, value):
    print(f"| {label} | {value} |", flush=True)


def spread(seconds):
    cuts = statistics.quantiles(seconds, n=100, method="inclusive")
    return f"p50 {1000 * cuts[49]:.1f} ms, p99 {1000 * cuts[98]:.1f} ms"


async def timed(operation):
    started = time.monotonic()
    await operation
    return time.monotonic() - started


async def in_parallel(work, count):
    numbers = iter(range(count))

    async def loop():
        return [await work(number) for number in numbers]

    return [
        done for some in await asyncio.gather(*(loop() for _ in range(AT_ONCE))) for done in some
    ]


class Bench:
    def __init__(self, http, server, state):
        self.http, self.server, self.state = http, server, state
        self.people = [self.person(f"user-{number}") for number in range(PEOPLE)]

    def person(self, name, role="member"):
        claims = {"sub": name, "company": "bench", "role": role, "exp": time.time() + 3600}
        return Client(self.http, self.state["url"], jwt.encode(claims, SECRET, "HS256"))

    async def idle(self):
        await asyncio.sleep(SETTLE_S)
        before = tree_cpu_seconds(self.server)
        await asyncio.sleep(IDLE_S)
        share = (tree_cpu_seconds(self.server) - before) / IDLE_S
        return f"{share:.1%} of a core, {tree_pss_mib(self.server)} MiB"

    async def runs_on_workers(self):
        url = f"http://127.0.0.1:{self.state['ops_ports']['runs']}/metrics"
        async with self.http.get(url) as response:
            lines = (await response.text()).splitlines()
        return next(int(float(x.split()[1])) for x in lines if x.startswith("deskline_runs_active"))

    async def tool_turn(self, number):
        person = self.people[number % PEOPLE]
        transcript = await person.follow(await person.start("look"))
        assert "tool.completed" in transcript.types, transcript.events

    async def tool_turns(self):
        await in_parallel(self.tool_turn, AT_ONCE)
        times = [await timed(self.tool_turn(number)) for number in range(SAMPLES)]
        show("A turn with one tool call, alone", spread(times))
        before = tree_cpu_seconds(self.server)
        wall = await timed(in_parallel(self.tool_turn, 1000))
        await asyncio.sleep(2)
        cost = tree_cpu_seconds(self.server) - before
        show(f"The same, {AT_ONCE} at once", f"{1000 / wall:.0f} a second, {cost:.1f} CPU ms each")

    async def park(self, number):
        person = self.people[number % PEOPLE]
        turn = await person.start("pay")
        return person, turn, *await parked(person, turn)

    async def decisions(self, waiting):
        """With the stream already open, as it is for someone who is looking at the card."""
        next_event, result, lookup = [], [], []
        for person, turn, transcript, interaction in waiting:
            lookup.append(await timed(pending_approval(person, turn)))
            async with person.subscribe(
                RUN_EVENTS, **turn.where, after=transcript.cursor
            ) as events:
                await asyncio.sleep(0.06)
                started, arrived = time.monotonic(), {}
                deciding = asyncio.create_task(decide(person, interaction))
                async for event in events:
                    arrived.setdefault(event["type"], time.monotonic() - started)
                assert await deciding
            next_event.append(arrived["approval.decided"])
            result.append(arrived["tool.completed"])
        show("`pendingApproval`", spread(lookup))
        show("`decideApproval` to `approval.decided`", spread(next_event))
        show("`decideApproval` to `tool.completed`", spread(result))

    async def listing(self):
        admin = self.person("admin", "admin")
        show("50 `agentRuns` with steps", spread([await timed(admin.ask(RUNS)) for _ in range(50)]))

    async def long_conversation(self):
        person = self.people[0]
        conversation = await person.create()

        async def turn():
            await person.follow(await person.send(conversation, "Go on. " * 40))

        times = [await timed(turn()) for _ in range(LONG_CONVERSATION)]
        for start in 0, 200, LONG_CONVERSATION - 200:
            label = f"Turns {start + 1:,} to {start + 200:,} of one conversation"
            show(label, spread(times[start : start + 200]))

    async def take_over(self, start_second_worker):
        person = self.people[0]
        turn = await person.start("slowly")
        transcript = await person.follow(turn, until=seeing("part.delta"))
        await asyncio.to_thread(start_second_worker)
        os.kill(self.state["pids"]["runs"], signal.SIGKILL)
        seconds = await timed(person.follow(turn, transcript, until=seeing("message.reset")))
        show("`kill -9` of a worker to its run's `message.reset`", f"{seconds:.1f} s")


async def measure(server, state, parked_runs, start_second_worker):
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as http:
        bench = Bench(http, server, state)
        show("Measure", "Result")
        show("---", "---")
        await bench.tool_turns()
        show("Idle", await bench.idle())
        waiting = await in_parallel(bench.park, parked_runs)
        show(f"Idle with {parked_runs:,} parked runs", await bench.idle())
        show("Runs that a worker holds then", await bench.runs_on_workers())
        await bench.decisions(waiting[:: max(parked_runs // SAMPLES, 1)])
        await bench.listing()
        await bench.long_conversation()
        await bench.take_over(start_second_worker)


def main():
    parser = argparse.ArgumentParser("python -m tests.load.agents", description=__doc__)
    parser.add_argument("--parked", type=int, default=10_000, help="how many runs to park")
    parked_runs = parser.parse_args().parked
    adopt_orphans()
    unwind_on_signals()
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        env = {name: value for name, value in os.environ.items() if name not in OUTSIDE_SERVERS}
        env |= {"DESKLINE_JWT_SECRET": SECRET, "DESKLINE_SECRET_KEY": SECRET}

        def start(port, *argv):
            command = Command([EXECUTABLE, *argv], folder, folder / "deskline.log", env)
            service = Service(command, partial(answers_200, port, "/readyz"))
            cleanup.callback(service.stop)
            service.start()
            return service

        port, config = free_port(), APPS / "agents.toml"
        server = start(port, "up", "--split", "--port", str(port), "--config", config)

        def running_state():
            state = json.loads((folder / ".deskline" / "state.json").read_text())
            return state["ready"] and state

        state, port = uvloop.run(eventually(running_state)), free_port()
        env |= {
            "DESKLINE_DATABASE_URL": state["database_url"],
            "DESKLINE_NATS_URL": state["nats_url"],
        }
        second_worker = partial(start, port, "serve", "runs", "--ops-port", str(port))
        uvloop.run(measure(server, state, parked_runs, second_worker))


if __name__ == "__main__":
    sys.exit(main())
