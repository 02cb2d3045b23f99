"""Writes a reply to a terminal or a pipe, neither of which can take text back."""

import re
import sys

from deskline.contracts.parts import Part, text_of
from deskline.contracts.run_events import fold
from deskline.contracts.wire import Json

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_NOTES = {
    "tool.started": "[Calling {toolName}.]",
    "tool.failed": "[{toolName} gave no result.]",
    "approval.requested": "[Your approval is needed.]",
    "question.requested": "[The agent has a question.]",
    "run.retry-pending": "[Trying again. {error[message]}]",
}


def harmless(text: str) -> str:
    """Text that cannot move the cursor, set a title or write to the clipboard."""
    return _CONTROLS.sub("\ufffd", text.replace("\r", ""))


def note(text: str) -> None:
    print(harmless(text), file=sys.stderr)


class Reply:
    """The reply's text goes to standard output, and all else to standard error."""

    def __init__(self) -> None:
        self._parts: list[Part] = []
        self._shown = ""
        self._is_mid_line = False

    def take(self, event: Json) -> None:
        self._parts = fold(self._parts, event["type"], event["payload"])
        text = text_of(self._parts)
        if not text.startswith(self._shown):
            self.end_line()
            note("[The reply was interrupted, and starts again.]")
        unseen, self._shown = text[len(self._shown) :], text
        print(harmless(unseen), end="", flush=True)
        self._is_mid_line = not unseen.endswith("\n") if unseen else self._is_mid_line
        if event["type"] in _NOTES:
            self._break_line()
            note(_NOTES[event["type"]].format_map(event["payload"]))

    def end_line(self) -> None:
        self._break_line()
        self._shown = ""

    def _break_line(self) -> None:
        if self._is_mid_line:
            print(flush=True)
        self._is_mid_line = False
