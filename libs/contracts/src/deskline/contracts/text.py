"""Text that JSON can carry but UTF-8 or PostgreSQL cannot is cleaned once, where it enters."""

import json
import re
from typing import Any, NoReturn

MAX_NESTING = 64

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def clean(text: str) -> str:
    """Join surrogate pairs, and replace NUL and lone surrogates with U+FFFD."""
    if not _UNSTORABLE.search(text):
        return text
    joined = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return joined.replace("\x00", "\ufffd")


class TooManyValuesError(ValueError):
    pass


def parse_json(text: str, most_values: int = 1_000_000) -> Any:
    """JSON with its text cleaned. Raises ValueError, or RecursionError past MAX_NESTING.

    This is the standard parser, because msgspec refuses the half of a surrogate pair that is left
    when text was cut in the middle of an emoji.
    """

    def cleaned(value: Any, levels: int) -> Any:
        nonlocal most_values
        if (most_values := most_values - 1) < 0:
            raise TooManyValuesError("it has too many values")
        if levels < 0:
            raise RecursionError
        match value:
            case str():
                return clean(value)
            case dict():
                return {clean(key): cleaned(item, levels - 1) for key, item in value.items()}
            case list():
                return [cleaned(item, levels - 1) for item in value]
            case _:
                return value

    return cleaned(_decode(text), MAX_NESTING)


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number")


_decode = json.JSONDecoder(parse_constant=_refuse_constant).decode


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
