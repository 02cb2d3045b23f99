"""The fold of Deskline's part events into a reply's text."""

from typing import Any

from tests.load.harness.tokens import Rewrite

Part = dict[str, Any]


class Parts:
    def __init__(self) -> None:
        self._messages: dict[str, dict[str, Part]] = {}
        self._text = ""

    def apply(self, event_type: str, payload: dict[str, Any]) -> str | Rewrite:
        """Return the text that the event adds, or a Rewrite if it changes earlier text."""
        match event_type:
            case "part.added" | "part.updated":
                part = payload["part"]
                self._messages.setdefault(payload["messageId"], {})[part["id"]] = part
            case "part.delta":
                self._messages[payload["messageId"]][payload["partId"]]["text"] += payload["text"]
            case "message.reset":
                self._messages[payload["messageId"]] = {p["id"]: p for p in payload["parts"]}
            case _:
                return ""
        before = self._text
        self._text = "".join(
            part["text"]
            for parts in self._messages.values()
            for part in parts.values()
            if part["type"] == "text"
        )
        return self._text[len(before) :] if self._text.startswith(before) else Rewrite(self._text)
