"""What may be kept of a tool call outside the deep trace."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from deskline.contracts.text import parse_json
from deskline.runs.prompting.estimates import clipped

MASK = "[hidden]"
PREVIEW_BYTES = 500
_MOST_SECRETS = 200  # the newest; every text is searched for each of them
_SHORTEST_SECRET = 4  # shorter ones would blank out ordinary text

_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[^A-Za-z0-9]+")
_SECRET_NAME = re.compile(
    r"secret|passw(or)?d|pass_?phrase|credential|authorization|cookie|card_?number|connection_?string"
    r"|(api|access|private|signing|license|ssh|encryption)_?key|token(?!s|i[sz])"
    r"|(^|_)(pass|pwd|pin|otp|cvv|cvc|ssn|auth|bearer|jwt)(_|$)"
)


def parsed(arguments: str) -> dict[str, Any]:
    """A model's arguments, cleaned. Raises ValueError with a message for the model."""
    try:
        value = parse_json(arguments.strip() or "{}")
    except RecursionError:
        raise ValueError("The arguments are nested too deeply.") from None
    except ValueError as error:
        raise ValueError(f"The arguments are not valid JSON: {error}.") from None
    if not isinstance(value, dict):
        raise ValueError("The arguments must be a JSON object.")  # noqa: TRY004 - bad input
    return value


def is_secret(key: str) -> bool:
    return _SECRET_NAME.search(_WORD_BREAK.sub("_", key).lower()) is not None


class Mask:
    """Hides values under secret-sounding keys, also where later text repeats them."""

    def __init__(self, *arguments: Any) -> None:
        self._secrets: list[str] = []
        self.learn(*arguments)

    def learn(self, *arguments: Any) -> None:
        found = [text for each in arguments for text in _secrets(each, hidden=False)]
        spellings = (form for text in found for form in (text, _as_in_json(text)))
        self._secrets = list(dict.fromkeys([*spellings, *self._secrets]))[:_MOST_SECRETS]

    def value(self, value: Any, *, by_key: bool = True) -> Any:
        match value:
            case dict():
                return {
                    key: MASK if by_key and is_secret(key) else self.value(item, by_key=by_key)
                    for key, item in value.items()
                }
            case list():
                return [self.value(item, by_key=by_key) for item in value]
            case str():
                return self.text(value)
            case _:
                return value

    def text(self, text: str) -> str:
        for secret in sorted((s for s in self._secrets if s in text), key=len, reverse=True):
            text = text.replace(secret, MASK)
        return text

    def preview(self, output: str) -> str:
        return clipped(self.text(output), PREVIEW_BYTES)


def _as_in_json(text: str) -> str:
    return msgspec.json.encode(text).decode()[1:-1]


def _secrets(value: Any, *, hidden: bool) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _secrets(item, hidden=hidden or is_secret(key))
    elif isinstance(value, list):
        for item in value:
            yield from _secrets(item, hidden=hidden)
    elif hidden and type(value) in (str, int) and len(str(value)) >= _SHORTEST_SECRET:
        yield str(value)
