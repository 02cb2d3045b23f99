"""The timed workloads: paced, short, idle and history."""

import asyncio
import itertools
import math
import random
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import aiohttp

from tests.load.harness.adapter import Adapter, DurableAdapter, Run, RunError
from tests.load.harness.meter import Meter, host_cpu_seconds, tree_cpu_seconds
from tests.load.harness.tokens import Reply, make_prompt, now_us

DEADLINE_S = 30
SETUP_DEADLINE_S = 90
SETTLE_S = 2  # work that a server does after closing a stream still counts
PACED_TOKENS, PACED_RATE, PACED_TURNS = 200, 50, 2
SHORT_TOKENS, SHORT_USERS, SHORT_S = 20, 32, 6
IDLE_TURNS = 20
HISTORY_THREADS, HISTORY_MESSAGES, HISTORY_READERS, HISTORY_S = 4, 50, 16, 4

Report = dict[str, Any]
Operation = Callable[[], Awaitable[None]]


@dataclass
class Tally:
    completed: int = 0
    errors: Counter[str] = field(default_factory=Counter)
    token_latencies_us: list[int] = field(default_factory=list)
    first_token_us: list[int] = field(default_factory=list)

    async def attempt(self, operation: Operation) -> None:
        try:
            await operation()
        except (aiohttp.ClientError, RunError) as error:
            self.errors[f"{type(error).__name__}: {error}"[:120]] += 1
        else:
            self.completed += 1


async def turn(
    adapter: Adapter, tally: Tally, tokens: int, rate: int, thread_id: str | None = None
) -> None:
    """Send one message (in a new thread by default), read to the end and verify the text."""
    run = Run(thread_id or await adapter.create_thread())
    reply = Reply()
    sent = now_us()
    try:
        async for update in adapter.send(run, make_prompt(tokens, rate)):
            reply.feed(update)
    finally:
        tally.token_latencies_us += reply.latencies_us
        if reply.first_token_us is not None:
            tally.first_token_us.append(reply.first_token_us - sent)
    if not reply.is_exact(tokens):
        raise RunError(f"wrong text {reply.audit(tokens)}")


async def warm_up(adapter: Adapter, users: int) -> None:
    """One untimed turn for each user, all at once."""
    tally = Tally()
    short_turn = partial(turn, adapter, tally, SHORT_TOKENS, 0)
    async with asyncio.timeout(SETUP_DEADLINE_S):
        await asyncio.gather(*(tally.attempt(short_turn) for _ in range(users)))
    if not tally.completed:
        raise RunError(f"no warm-up turn succeeded: {dict(tally.errors)}")


async def paced(adapter: Adapter, meter: Meter, streams: int) -> Report:
    """Users arrive evenly over one reply's duration; each takes its turns back to back."""
    tally = Tally()

    async def user(index: int) -> None:
        await asyncio.sleep(index / streams * PACED_TOKENS / PACED_RATE)
        for _ in range(PACED_TURNS):
            await tally.attempt(partial(turn, adapter, tally, PACED_TOKENS, PACED_RATE))

    return await measure([partial(user, index) for index in range(streams)], tally, meter)


async def short(adapter: Adapter, meter: Meter) -> Report:
    tally = Tally()
    short_turn = partial(turn, adapter, tally, SHORT_TOKENS, 0)
    return await measure([partial(repeat, short_turn, tally, SHORT_S)] * SHORT_USERS, tally, meter)


async def idle(adapter: Adapter, meter: Meter) -> Report:
    """One turn at a time. Random pauses keep the client out of step with a server's polling."""
    tally, pauses = Tally(), random.Random(0)

    async def user() -> None:
        for _ in range(IDLE_TURNS):
            await asyncio.sleep(pauses.uniform(0.05, 0.3))
            await tally.attempt(partial(turn, adapter, tally, SHORT_TOKENS, 0))

    return await measure([user], tally, meter)


async def history(adapter: DurableAdapter, meter: Meter) -> Report:
    """Several threads, so that no limit on one person's requests caps the rate."""

    async def fill() -> str:
        thread_id = await adapter.create_thread()
        for _ in range(HISTORY_MESSAGES // 2):
            await turn(adapter, Tally(), SHORT_TOKENS, 0, thread_id)
        return thread_id

    async with asyncio.timeout(SETUP_DEADLINE_S):
        threads = itertools.cycle(await asyncio.gather(*(fill() for _ in range(HISTORY_THREADS))))
    await asyncio.sleep(SETTLE_S)

    async def read() -> None:
        count = len(await adapter.history(next(threads)))
        if count != HISTORY_MESSAGES:
            raise RunError(f"history has {count} messages")

    tally = Tally()
    return await measure([partial(repeat, read, tally, HISTORY_S)] * HISTORY_READERS, tally, meter)


async def repeat(operation: Operation, tally: Tally, seconds: float) -> None:
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        await tally.attempt(operation)


async def measure(users: Sequence[Operation], tally: Tally, meter: Meter) -> Report:
    """Run the users side by side, and report what they saw and what it cost."""
    memory: list[int] = []

    async def sample_memory() -> None:
        while True:
            sample = await asyncio.to_thread(meter.memory_mib)
            memory.append(sample or 0)
            await asyncio.sleep(2)

    def harness_cpu_seconds() -> float:
        return time.process_time() + tree_cpu_seconds(meter.model)

    before = meter.cpu_seconds()
    harness_before, host_before = harness_cpu_seconds(), host_cpu_seconds()
    sampler = asyncio.create_task(sample_memory())
    started = time.monotonic()
    try:
        await asyncio.wait_for(asyncio.gather(*(user() for user in users)), DEADLINE_S)
    except TimeoutError:
        tally.errors["deadline"] += 1
    wall = time.monotonic() - started
    await asyncio.sleep(SETTLE_S)
    sampler.cancel()

    cpu = {name: seconds - before[name] for name, seconds in meter.cpu_seconds().items()}
    total = sum(cpu.values())
    harness = harness_cpu_seconds() - harness_before
    unrelated = host_cpu_seconds() - host_before - total - harness

    def cpu_ms_per(count: float) -> float | None:
        return round(1000 * total / count, 2) if cpu and count else None

    return {
        "completed": tally.completed,
        "errors": dict(tally.errors),
        "wall_s": round(wall, 2),
        "per_s": round(tally.completed / wall, 1),
        "cpu_s": {name: round(seconds, 2) for name, seconds in cpu.items()},
        "cpu_ms_each": cpu_ms_per(tally.completed),
        "cpu_ms_per_1k_tokens": cpu_ms_per(len(tally.token_latencies_us) / 1000),
        "token_p50_ms": percentile_ms(tally.token_latencies_us, 0.5),
        "token_p99_ms": percentile_ms(tally.token_latencies_us, 0.99),
        "first_token_p50_ms": percentile_ms(tally.first_token_us, 0.5),
        "first_token_p99_ms": percentile_ms(tally.first_token_us, 0.99),
        "peak_mib": max(memory, default=0) or None,
        "harness_cpu_s": round(harness, 2),
        "unrelated_cpu_s": round(unrelated, 2),  # noise: everything else on the machine
    }


def percentile_ms(values_us: Sequence[int], fraction: float) -> float | None:
    if not values_us:
        return None
    return round(sorted(values_us)[math.ceil(fraction * len(values_us)) - 1] / 1000, 2)
