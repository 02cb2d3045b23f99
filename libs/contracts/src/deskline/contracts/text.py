"""Text that JSON can carry but UTF-8 or PostgreSQL cannot is cleaned once, where it enters."""

import re

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def clean(text: str) -> str:
    """Join surrogate pairs, and replace NUL and lone surrogates with U+FFFD."""
    if not _UNSTORABLE.search(text):
        return text
    joined = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return joined.replace("\x00", "\ufffd")


class StreamCleaner:
    """Cleans text that arrives in pieces, which may be cut between the halves of a pair."""

    def __init__(self) -> None:
        self._held = ""

    def feed(self, piece: str) -> str:
        piece, self._held = self._held + piece, ""
        if "\ud800" <= piece[-1:] <= "\udbff":
            piece, self._held = piece[:-1], piece[-1]
        return clean(piece)

    def finish(self) -> str:
        held, self._held = self._held, ""
        return clean(held)
