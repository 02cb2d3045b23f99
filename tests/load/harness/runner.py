"""Take one system through the chosen workloads."""

import asyncio
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import uvloop

from tests.load.harness import behaviours, timed
from tests.load.harness.adapter import Adapter, DurableAdapter, open_client
from tests.load.harness.home import Home
from tests.load.harness.meter import Meter
from tests.load.harness.processes import Command, Service, accepts, free_port, kill_children
from tests.load.harness.systems import SYSTEMS, Site
from tests.load.harness.timed import Report

TIMED = ("idle", "history", "short", "paced")  # in this order: paced may leave a backlog
BEHAVIOURS = ("reconnect", "resume", "crash")
LATE_MS = 250
PROJECT_ROOT = Path(__file__).parents[3]


@dataclass(frozen=True)
class Plan:
    home: Home
    workloads: Sequence[str]
    streams: Sequence[int]
    background: int
    workers: int | None
    deskline: str


@dataclass(frozen=True)
class Instance:
    adapter: Adapter
    meter: Meter
    facts: Report


def run_system(name: str, plan: Plan) -> Report:
    """A failure is reported under "error", beside whatever was measured before it."""
    report: Report = {"packages": list(SYSTEMS[name].packages)}
    try:
        if any(workload in plan.workloads for workload in TIMED):
            uvloop.run(run_timed(name, plan, report))
        durable = issubclass(SYSTEMS[name].adapter, DurableAdapter)
        if durable and any(workload in plan.workloads for workload in BEHAVIOURS):
            uvloop.run(run_behaviours(name, plan, report))
    except Exception as error:  # noqa: BLE001 - the other systems still run
        report["error"] = f"{type(error).__name__}: {error}"
        announce(name, report["error"])
    finally:
        kill_children()
    return report


async def run_timed(name: str, plan: Plan, report: Report) -> None:
    async with launch(name, plan) as instance:
        report |= instance.facts
        adapter, meter = instance.adapter, instance.meter
        for workload in (workload for workload in TIMED if workload in plan.workloads):
            announce(name, workload)
            if workload == "idle":
                report["idle"] = await timed.idle(adapter, meter)
            elif workload == "history" and isinstance(adapter, DurableAdapter):
                report["history"] = await timed.history(adapter, meter)
            elif workload == "short":
                report["short"] = await timed.short(adapter, meter)
            elif workload == "paced":
                report |= await climb(instance, plan.streams)


async def climb(instance: Instance, levels: Sequence[int]) -> Report:
    """Run paced at each level, stopping after one that overwhelms the system."""
    results: Report = {}
    limit = 0
    for streams in sorted(set(levels)):
        result = results[str(streams)] = await timed.paced(
            instance.adapter, instance.meter, streams
        )
        if result["errors"] or result["token_p50_ms"] >= LATE_MS:
            break
        if result["token_p99_ms"] < LATE_MS:
            limit = streams
    return {"paced": results, "stream_limit": limit, "held_top_level": limit == max(levels)}


async def run_behaviours(name: str, plan: Plan, report: Report) -> None:
    async with launch(name, plan) as instance:
        report |= instance.facts | report
        adapter = instance.adapter
        assert isinstance(adapter, DurableAdapter)
        if "reconnect" in plan.workloads:
            announce(name, "reconnect")
            report["reconnect"] = await behaviours.reconnect(adapter)
        if "resume" in plan.workloads:
            announce(name, "resume")
            report["resume"] = await behaviours.resume(adapter, plan.background)
        if "crash" in plan.workloads:
            announce(name, "crash")
            report["crash"] = await behaviours.crash(adapter, instance.meter.services["server"])


@asynccontextmanager
async def launch(name: str, plan: Plan) -> AsyncIterator[Instance]:
    """The mock model and a warmed-up system with empty stores, all gone on exit."""
    announce(name, "starting")
    system, facts = SYSTEMS[name], Report()
    with ExitStack() as cleanup:
        model_port = free_port()
        model = mock_model(plan.home, model_port)
        cleanup.callback(model.stop)
        model.start()
        folder = cleanup.enter_context(plan.home.scratch())
        site = Site(name, plan.home, folder, cleanup, model_port, plan.deskline)
        if system.server:
            # The first start creates the tables, which several workers would race to do.
            site.start("server", system.server(site, 1))
            async with open_client(site.port) as http:
                await timed.warm_up(system.adapter(http), users=1)
            site.services["server"].stop()
            if system.workers:
                facts["workers"] = plan.workers or system.workers
            server = system.server(site, facts.get("workers", 1))
            facts["ready_s"] = round(site.start("server", server), 2)
        meter = Meter(site.services, model)
        async with open_client(site.port if system.server else model_port) as http:
            adapter = system.adapter(http)
            await timed.warm_up(adapter, users=4)
            await asyncio.sleep(timed.SETTLE_S)
            facts["idle_mib"] = meter.memory_mib()
            await timed.warm_up(adapter, users=timed.SHORT_USERS)
            await asyncio.sleep(timed.SETTLE_S)
            yield Instance(adapter, meter, facts)


def mock_model(home: Home, port: int) -> Service:
    argv = [sys.executable, "-m", "tests.load.harness.mock_model", "--port", str(port)]
    command = Command(argv, PROJECT_ROOT, home.log("model"))
    return Service(command, partial(accepts, port))


def announce(name: str, text: str) -> None:
    print(f"{name}: {text}", file=sys.stderr)
