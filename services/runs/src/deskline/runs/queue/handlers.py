"""Turns arriving and runs being cancelled."""

import asyncio

from deskline.contracts.errors import not_found
from deskline.contracts.identity import Principal
from deskline.contracts.runs import CancelRequested, CancelRun, Run, SubmitTurn
from deskline.runs.queue import store
from deskline.runs.queue.worker import Worker
from deskline.runs.reading import store as reading

_CANCEL_PAUSES = (0.01, 0.02, 0.04, 0.08, 0.15, 0.3, 0.4)


async def submit_turn(worker: Worker, caller: Principal, request: SubmitTurn) -> bool:
    engine, turn = worker.engine, request.turn
    if turn.interrupt and await store.request_cancel_of_turns(
        engine.database, turn.sender.company, turn.conversation_id, before_turn=turn.number
    ):
        await engine.bus.signal(CancelRequested)
    lease_seconds = engine.settings.lease_seconds
    run = await store.submit(engine.database, turn, lease_seconds, has_room=worker.room > 0)
    if run is None:
        return await store.has_turn(engine.database, turn)
    if run.claim:
        worker.start(run)
    return True


async def cancel_run(worker: Worker, caller: Principal, request: CancelRun) -> Run:
    """The cancel is stored at once. The answer waits a moment, so as to show the run ended."""
    engine = worker.engine
    run = await reading.cancellable_run(engine.database, caller, request.id)
    if run and not run.ended_at:
        await store.request_cancel(engine.database, caller.company, run.id)
        await engine.bus.signal(CancelRequested)
    for pause in _CANCEL_PAUSES:
        if run is None or run.ended_at:
            break
        await asyncio.sleep(pause)
        run = await reading.cancellable_run(engine.database, caller, request.id)
    if run is None:
        raise not_found("run")
    return run
