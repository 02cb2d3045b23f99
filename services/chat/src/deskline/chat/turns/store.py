"""The statements that open and close a turn. Each is one round trip and one commit."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import asyncpg
import msgspec
import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSON

from deskline.chassis.database import Database, Row
from deskline.chassis.ids import new_id
from deskline.chassis.sql import Keys, Statement, arg, args, insert_from, seconds, seen_by
from deskline.chassis.telemetry import current_trace
from deskline.chat.conversations.store import this_conversation
from deskline.chat.journal import append
from deskline.chat.journal.group_commit import GroupCommit
from deskline.chat.tables import conversations, messages, open_turns
from deskline.chat.turns.title import title_from
from deskline.contracts.chat import IfBusy, MessageRole, SendMessage, Sent
from deskline.contracts.identity import Principal
from deskline.contracts.parts import TextPart, text_of
from deskline.contracts.runs import Reply, Turn

_has_key = sa.and_(
    messages.c.conversation_id == conversations.c.id,
    messages.c.idempotency_key == arg("idempotency_key"),
)


class OpenTurn(NamedTuple):
    turn: Turn
    message_id: str
    trace: str | None

    @property
    def sent(self) -> Sent:
        return Sent(self.message_id, self.turn.reply_id, self.turn.run_id)


def _open() -> Statement:
    """Stores the message and an empty reply, unless the key is used or the queue is too long."""
    end = append.locked_end()
    before = (
        sa.select(*conversations.c["id", "head", "head_run_id", "title"], end.c.position)
        .where(this_conversation, ~sa.exists().where(_has_key))
        .where(conversations.c.open_turns <= arg("most_ahead", sa.Integer))
        .with_for_update(of=conversations)
        .cte("before")
    )
    untitled = before.c.title.is_(None)
    now = (
        conversations.update()
        .where(conversations.c.id == before.c.id)
        .values(
            head=before.c.position + 2,
            head_run_id=arg("run_id"),
            cursor=before.c.position + 2 + sa.cast(untitled, sa.Integer),
            turns=conversations.c.turns + 1,
            open_turns=conversations.c.open_turns + 1,
            title=sa.func.coalesce(before.c.title, arg("title")),
            updated_at=sa.func.clock_timestamp(),
        )
        .returning(
            *conversations.c["id", "company", "audience", "agent_id", "title", "archived"],
            *conversations.c["cursor", "turns"],
            (before.c.position + 1).label("message_id"),
            conversations.c.head.label("reply_id"),
            before.c.head.label("previous"),
            before.c.head_run_id.label("previous_run_id"),
            untitled.label("titled"),
        )
        .cte("now")
    )
    both = {"company": now.c.company, "conversation_id": now.c.id, "run_id": arg("run_id")}
    message = insert_from(
        messages,
        now,
        **both,
        **args(messages, "author", "parts", "size", "idempotency_key"),
        audience=now.c.audience,
        id=now.c.message_id,
        previous=now.c.previous,
        role=MessageRole.USER.value,
        complete=True,
    )
    reply = insert_from(
        messages,
        now,
        **both,
        audience=now.c.audience,
        id=now.c.reply_id,
        previous=now.c.message_id,
        role=MessageRole.ASSISTANT.value,
        parts=sa.cast(sa.literal_column("'[]'"), JSON),
        size=0,
        cursor=0,
        complete=False,
    )
    turn = insert_from(
        open_turns,
        now,
        **both,
        **args(open_turns, "sender", "context", "interrupt", "trace"),
        **{column.name: column for column in now.c["message_id", "reply_id", "previous_run_id"]},
        number=now.c.turns,
    )
    journaled = append.appended(
        now,
        append.entry(now, now.c.message_id, append.MESSAGE_ADDED, now.c.message_id),
        append.entry(now, now.c.reply_id, append.MESSAGE_ADDED, now.c.reply_id),
        append.updated_entry(now).where(now.c.titled),
    )
    return Statement(
        sa.select(
            arg("run_id").label("run_id"),
            now.c.id.label("conversation_id"),
            now.c.turns.label("number"),
            *now.c["audience", "agent_id", "message_id", "reply_id", "previous_run_id"],
        ).add_cte(message.cte("message"), reply.cte("reply"), turn.cte("turn"), *journaled)
    )


OPEN = _open()


async def open_turn(
    sends: GroupCommit, caller: Principal, request: SendMessage, most_ahead: int
) -> OpenTurn | None:
    parts = msgspec.json.encode([TextPart(id="p1", type="text", text=request.text)])
    interrupt, trace = request.if_busy is IfBusy.INTERRUPT, current_trace()
    try:
        row = await sends.run(
            conversation_id=request.conversation_id,
            idempotency_key=request.idempotency_key,
            most_ahead=most_ahead,
            run_id=new_id(),
            title=title_from(request.text),
            author=caller.person,
            parts=msgspec.Raw(parts),
            size=len(parts),
            sender=caller,
            context=request.context,
            interrupt=interrupt,
            trace=trace,
            **seen_by(caller),
        )
    except asyncpg.UniqueViolationError:
        return None  # another replica stored the same key while this one waited for the lock
    if row is None:
        return None
    turn = _turn(row, caller, request.text, request.context, interrupt)
    return OpenTurn(turn, str(row["message_id"]), trace)


def _turn(row: Row, sender: Principal, text: str, context: Any, interrupt: bool) -> Turn:
    return Turn(
        run_id=row["run_id"],
        sender=sender,
        audience=row["audience"],
        conversation_id=row["conversation_id"],
        number=row["number"],
        previous_run_id=row["previous_run_id"],
        reply_id=str(row["reply_id"]),
        agent_id=row["agent_id"],
        text=text,
        context=context,
        interrupt=interrupt,
    )


class Obstacle(NamedTuple):
    """Why a turn was not opened: an earlier send with its key, or else the turns ahead of it."""

    earlier: Sent | None
    earlier_text: str
    open_run_ids: list[str]


_open_run_ids = sa.select(open_turns.c.run_id).where(
    open_turns.c.conversation_id == conversations.c.id
)
_OBSTACLE = Statement(
    sa.select(
        *messages.c["id", "run_id", "parts"],
        sa.func.array(_open_run_ids.scalar_subquery()).label("open_run_ids"),
    )
    .select_from(conversations.outerjoin(messages, _has_key))
    .where(this_conversation)
)


async def obstacle(database: Database, caller: Principal, request: SendMessage) -> Obstacle | None:
    """None if the caller has no such conversation."""
    row = await database.first(
        _OBSTACLE,
        conversation_id=request.conversation_id,
        idempotency_key=request.idempotency_key,
        **seen_by(caller),
    )
    if row is None:
        return None
    earlier = row["id"] and Sent(str(row["id"]), str(row["id"] + 1), row["run_id"])
    return Obstacle(earlier, text_of(row["parts"] or ()), row["open_run_ids"])


_not_deleted = sa.and_(conversations.c.id == open_turns.c.conversation_id, ~conversations.c.deleted)
_said = sa.select(messages.c.parts).where(
    messages.c.company == open_turns.c.company, messages.c.id == open_turns.c.message_id
)
_TURNS = Statement(
    sa.select(open_turns, *conversations.c["audience", "agent_id"], _said.label("parts"))
    .where(open_turns.c.conversation_id == arg("conversation_id"), _not_deleted)
    .where(open_turns.c.company == arg("company"), ~open_turns.c.handed_over)
    .order_by(open_turns.c.number)
)
_DOUBTFUL = Statement(
    sa.select(*open_turns.c["company", "conversation_id", "run_id"])
    .where(~open_turns.c.handed_over, _not_deleted)
    .where(open_turns.c.created_at < sa.func.now() - seconds(arg("age", sa.Float)))
    .order_by(open_turns.c.run_id)
    .limit(arg("most", sa.Integer))
)
_unlocked = (
    sa.select(open_turns.c.run_id)
    .where(open_turns.c.run_id == sa.any_(arg("run_ids", Keys)))
    .with_for_update(skip_locked=True)
)
_MARK_HANDED_OVER = Statement(
    open_turns.update().where(open_turns.c.run_id.in_(_unlocked)).values(handed_over=True)
)


async def unconfirmed_turns(
    database: Database, company: str, conversation_id: str
) -> list[OpenTurn]:
    """A conversation's turns that `runs` may not have, in order."""
    return [
        OpenTurn(
            _turn(
                row,
                msgspec.convert(row["sender"], Principal),
                text_of(row["parts"]),
                row["context"],
                row["interrupt"],
            ),
            str(row["message_id"]),
            row["trace"],
        )
        for row in await database.all(_TURNS, company=company, conversation_id=conversation_id)
    ]


async def doubtful_runs(database: Database, age: float, most: int) -> dict[str, tuple[str, str]]:
    """The company and conversation of each run whose hand-over has not been confirmed."""
    rows = await database.all(_DOUBTFUL, age=age, most=most)
    return {row["run_id"]: (row["company"], row["conversation_id"]) for row in rows}


async def mark_handed_over(database: Database, run_ids: Sequence[str]) -> None:
    await database.all(_MARK_HANDED_OVER, run_ids=run_ids)


def _close() -> Statement:
    """Deleting the open turn is what makes a second copy of the reply do nothing."""
    end = append.locked_end()
    closed = (
        open_turns.delete()
        .where(open_turns.c.company == arg("company"), open_turns.c.run_id == arg("run_id"))
        .where(end.c.position > 0)
        .returning(open_turns.c.conversation_id, open_turns.c.reply_id, end.c.position)
        .cte("closed")
    )
    now = (
        conversations.update()
        .where(conversations.c.id == closed.c.conversation_id, ~conversations.c.deleted)
        .values(open_turns=conversations.c.open_turns - 1, cursor=closed.c.position + 1)
        .returning(*conversations.c["id", "company", "audience", "cursor"], closed.c.reply_id)
        .cte("now")
    )
    reply = (
        messages.update()
        .where(messages.c.company == now.c.company, messages.c.id == now.c.reply_id)
        .values(**args(messages, "parts", "size", "cursor"), complete=True)
    )
    completed = append.entry(now, now.c.cursor, append.MESSAGE_COMPLETED, now.c.reply_id)
    return Statement(
        sa.select(now.c.id).add_cte(reply.cte("reply"), *append.appended(now, completed))
    )


_CLOSE = _close()


async def close_turns(database: Database, company: str, replies: Sequence[Reply]) -> set[str]:
    """Returns the conversations that changed."""
    arguments = []
    for reply in replies:
        parts = msgspec.json.encode(reply.parts)
        copied = {"parts": msgspec.Raw(parts), "size": len(parts), "cursor": reply.cursor}
        arguments.append({"company": company, "run_id": reply.run_id, **copied})
    return {row["id"] for row in await database.each(_CLOSE, arguments)}
