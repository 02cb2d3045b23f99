"""The loop of reading a line and showing its reply."""

import importlib
import io
import sys
import uuid
from collections.abc import Iterator
from contextlib import suppress

from deskline.cli.chat.api import Api
from deskline.cli.chat.conversation import Conversation
from deskline.cli.chat.screen import Reply, note
from deskline.cli.errors import CommandError
from deskline.contracts.wire import Json

_INTERRUPTED = 130


def converse(api: Api, agent: str | None) -> int:
    """Returns the exit status. Piped input stops at the first run that does not complete."""
    for stream in sys.stdin, sys.stdout:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    interactive = sys.stdin.isatty()
    conversation = None
    for text in filter(str.strip, _typed_lines() if interactive else sys.stdin):
        try:
            conversation = conversation or Conversation(api, agent)
            status = _turn(conversation, text.rstrip("\r\n"))
        except CommandError as error:
            note(f"Error: {error}")
            status = 1
        if status and not interactive:
            return status
    return 0


def _typed_lines() -> Iterator[str]:
    with suppress(ImportError):
        importlib.import_module("readline")  # gives `input` editing and history
    note("Type a message. Ctrl-C stops a reply, and Ctrl-D leaves.")
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            print(file=sys.stderr)
            yield input("> " if sys.stdout.isatty() else "")
    print(file=sys.stderr)


def _turn(conversation: Conversation, text: str) -> int:
    key, run, reply = uuid.uuid4().hex, None, Reply()
    try:
        run = conversation.send(text, key)
        last = _follow(conversation, run, reply)
    except KeyboardInterrupt:
        # A send that was cut short may have started a run. Repeating it tells which.
        run = run or conversation.send(text, key)
        conversation.cancel(run)
        reply.end_line()
        note("[Cancelled.]")
        return _INTERRUPTED
    finally:
        reply.end_line()
    if last["type"] == "run.failed":
        error = last["payload"]["error"]
        raise CommandError(f"The run failed ({error['code']}): {error['message']}")
    if last["type"] == "run.cancelled":
        note("[Cancelled.]")
        return 1
    return 0


def _follow(conversation: Conversation, run: str, reply: Reply) -> Json:
    for event in conversation.events(run):
        reply.take(event)
        if event["type"] in ("approval.requested", "question.requested"):
            conversation.ask_the_person(run)
    return event
