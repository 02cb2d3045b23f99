"""What a client sees after a dropped connection or a killed server."""

import asyncio
import random
import time
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from functools import partial

import aiohttp

from tests.load.harness.adapter import DurableAdapter, Run, RunError, TextStream
from tests.load.harness.processes import Service
from tests.load.harness.timed import PACED_RATE, PACED_TOKENS, Report, Tally, turn
from tests.load.harness.tokens import Reply, make_prompt

RATE = 50
RECONNECT_TOKENS, RECONNECT_TRIALS = 200, 5
RECONNECT_PAUSES_S = {"at_once": 0, "after_1s": 1, "after_end": 6}
RESUME_TOKENS, RESUME_TRIALS, RESUME_CLIENTS, RESUME_SEED = 100, 200, 20, 0
CRASH_TOKENS, CRASH_AT = 1000, 600
READ_WAIT_S, RECOVERY_WAIT_S = 25, 120
UNFINISHED = {"pending", "queued", "running", "retry_pending"}
FAULTS = (TimeoutError, aiohttp.ClientError, RunError)


def describe(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"[:200]


async def read(stream: TextStream, reply: Reply, seconds: float, until: int | None = None) -> str:
    """Feed `reply` and say how the stream ended; hang up once it holds `until` tokens."""
    try:
        async with asyncio.timeout(seconds), aclosing(stream):
            async for update in stream:
                reply.feed(update)
                if until is not None and len(reply.indexes) >= until:
                    return "hung up"
    except FAULTS as error:
        return describe(error)
    return "ended"


async def replay(adapter: DurableAdapter, run: Run, tokens: int) -> Report:
    reply = Reply()
    ending = await read(adapter.resume(Run(run.thread_id, run.run_id)), reply, READ_WAIT_S)
    return {"stream": ending, **reply.audit(tokens)}


async def reconnect(adapter: DurableAdapter) -> Report:
    """Hang up mid-reply, wait, and resume from the cursor, during the run and after it."""
    prompt = make_prompt(RECONNECT_TOKENS, RATE)

    async def trial(index: int, pause: float) -> Report:
        await asyncio.sleep(index * 0.1)
        run, reply = Run(await asyncio.wait_for(adapter.create_thread(), READ_WAIT_S)), Reply()
        await read(adapter.send(run, prompt), reply, READ_WAIT_S, until=30 + 7 * index)
        await asyncio.sleep(pause)
        ending = await read(adapter.resume(run), reply, READ_WAIT_S)
        replayed = await replay(adapter, run, RECONNECT_TOKENS)
        audit = reply.audit(RECONNECT_TOKENS)
        return {"stream": ending, **audit, "replay_exact": replayed["exact"]}

    async def group(pause: float) -> Report:
        rows = await asyncio.gather(*(trial(index, pause) for index in range(RECONNECT_TRIALS)))
        keys = ("exact", "lost", "duplicated", "withdrawn", "replay_exact")
        totals = {key: sum(row[key] for row in rows) for key in keys}
        return {"trials": len(rows), **totals, "streams": sorted({row["stream"] for row in rows})}

    groups = await asyncio.gather(*map(group, RECONNECT_PAUSES_S.values()))
    return dict(zip(RECONNECT_PAUSES_S, groups, strict=True))


async def hang_up_and_resume(adapter: DurableAdapter, cut: int, pause: float) -> Report:
    """It passes only if it did hang up, the second stream ended well, and the text is exact."""
    reply, streams = Reply(), []
    try:
        run = Run(await asyncio.wait_for(adapter.create_thread(), READ_WAIT_S))
    except FAULTS as error:
        streams.append(describe(error))
    else:
        first = adapter.send(run, make_prompt(RESUME_TOKENS, RATE))
        streams.append(await read(first, reply, READ_WAIT_S, until=cut))
        await asyncio.sleep(pause)
        streams.append(await read(adapter.resume(run), reply, READ_WAIT_S))
    audit = reply.audit(RESUME_TOKENS)
    exact = audit["exact"] and streams == ["hung up", "ended"]
    return {"cut": cut, "pause_s": round(pause, 2), "streams": streams, **audit, "exact": exact}


@asynccontextmanager
async def paced_load(adapter: DurableAdapter, streams: int) -> AsyncIterator[Tally]:
    """Keep `streams` paced replies going, from before the block starts until it ends."""
    tally, ended = Tally(), asyncio.Event()
    reply_s = PACED_TOKENS / PACED_RATE
    paced_turn = partial(turn, adapter, tally, PACED_TOKENS, PACED_RATE)

    async def user(index: int) -> None:
        await asyncio.sleep(index / streams * reply_s)
        while not ended.is_set():
            try:
                await asyncio.wait_for(tally.attempt(paced_turn), READ_WAIT_S)
            except TimeoutError:
                tally.errors["deadline"] += 1

    async with asyncio.TaskGroup() as users:
        for index in range(streams):
            users.create_task(user(index))
        await asyncio.sleep(reply_s)
        yield tally
        ended.set()


async def resume(adapter: DurableAdapter, background: int) -> Report:
    """Under load, hang up at random points. Half resume at once, the rest within a reply's time."""
    chance = random.Random(RESUME_SEED)
    longest_pause = RESUME_TOKENS / RATE
    trials = [
        (chance.randrange(RESUME_TOKENS), chance.uniform(0, longest_pause) if index % 2 else 0)
        for index in range(RESUME_TRIALS)
    ]
    clients = asyncio.Semaphore(RESUME_CLIENTS)

    async def trial(cut: int, pause: float) -> Report:
        async with clients:
            return await hang_up_and_resume(adapter, cut, pause)

    async with paced_load(adapter, background) as load:
        rows = await asyncio.gather(*(trial(cut, pause) for cut, pause in trials))
    return {
        "trials": len(rows),
        "exact": sum(row["exact"] for row in rows),
        "failures": [row for row in rows if not row["exact"]],
        "background": {
            "streams": background,
            "completed": load.completed,
            "errors": dict(load.errors),
        },
    }


async def final_status(adapter: DurableAdapter, run: Run, since: float) -> Report:
    """Poll until the run's status is final or the wait is over."""
    while True:
        try:
            status = (await asyncio.wait_for(adapter.status(run), READ_WAIT_S)).lower()
            final = status not in UNFINISHED
        except FAULTS as error:
            status, final = describe(error), False
        elapsed = time.monotonic() - since
        if final or elapsed > RECOVERY_WAIT_S:
            return {"status": status, "status_s": round(elapsed, 1)}
        await asyncio.sleep(0.5)


async def crash(adapter: DurableAdapter, server: Service) -> Report:
    """SIGKILL the server's tree 12 s into a 20 s reply, restart it, and resume from the cursor."""
    run, reply = Run(await asyncio.wait_for(adapter.create_thread(), READ_WAIT_S)), Reply()
    stream = adapter.send(run, make_prompt(CRASH_TOKENS, RATE))
    async with asyncio.timeout(READ_WAIT_S), aclosing(stream):
        async for update in stream:
            reply.feed(update)
            if len(reply.indexes) >= CRASH_AT:
                break
        killed = time.monotonic()
        server.kill()
    report: Report = {"received_before_kill": len(reply.indexes)}
    server.start()
    report["ready_s"] = round(time.monotonic() - killed, 1)

    async def follow() -> Report:
        ending = await read(adapter.resume(run), reply, RECOVERY_WAIT_S)
        seconds = round(time.monotonic() - killed, 1)
        return {"stream": ending, "ended_s": seconds, **reply.audit(CRASH_TOKENS)}

    report["resumed"], status = await asyncio.gather(follow(), final_status(adapter, run, killed))
    report |= {**status, "replay": await replay(adapter, run, CRASH_TOKENS)}
    try:
        history = await asyncio.wait_for(adapter.history(run.thread_id), READ_WAIT_S)
    except FAULTS as error:
        return {**report, "history_exact": False, "history_error": describe(error)}
    stored = Reply()
    stored.feed("".join(history[1:]))
    return {**report, "history_exact": len(history) == 2 and stored.is_exact(CRASH_TOKENS)}
