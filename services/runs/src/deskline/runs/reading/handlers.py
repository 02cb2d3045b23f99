"""Requests that read runs."""

import asyncio

from deskline.contracts.errors import invalid_input, not_found
from deskline.contracts.identity import Principal
from deskline.contracts.run_events import RECOVERY_JUMP
from deskline.contracts.runs import (
    CollectReplies,
    GetReplies,
    GetRun,
    LogPage,
    ReadLog,
    Reply,
    Run,
    RunStatus,
)
from deskline.runs.engine.engine import Engine
from deskline.runs.reading import store
from deskline.runs.reading.shown import as_shown


async def get_run(engine: Engine, caller: Principal, request: GetRun) -> Run | None:
    return await store.run(engine.database, caller, request.id)


async def collect_replies(
    engine: Engine, caller: Principal, request: CollectReplies
) -> list[Reply]:
    return await store.any_replies(engine.database, request.run_ids)


async def get_replies(engine: Engine, caller: Principal, request: GetReplies) -> list[Reply]:
    async def current(saved: store.SavedReply) -> Reply:
        parts, cursor = saved.parts, saved.cursor
        if saved.status is RunStatus.RUNNING:
            parts, cursor = await as_shown(
                engine.tail, saved.run_id, parts, cursor, saved.tail_position
            )
        return Reply(saved.run_id, parts, cursor, saved.status, saved.ended)

    saved = await store.replies(engine.database, caller, request.run_ids)
    return await asyncio.gather(*map(current, saved))


async def read_log(engine: Engine, caller: Principal, request: ReadLog) -> LogPage:
    after = request.after
    log = await store.log(engine.database, caller, request.run_id, request.conversation_id, after)
    if log is None:
        raise not_found("run in that conversation")
    if after > log.sequence + (0 if log.ended else RECOVERY_JUMP):
        raise invalid_input(f"The cursor {after} is beyond this run's last event.")
    events = [event for stretch in log.stretches for event in stretch if event.sequence > after]
    more = bool(events) and events[-1].sequence < log.sequence
    return LogPage(events, more, log.ended and not more, log.claim, log.tail_position)
