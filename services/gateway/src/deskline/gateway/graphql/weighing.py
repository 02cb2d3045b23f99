"""Aliases and repeated variables refer to one value many times. Encoding makes the copies."""

from typing import Any

_BYTES_PER_VALUE = 8


def weight(value: Any, enough: int) -> int:
    """Roughly the bytes of its JSON. Counting stops once they pass `enough`."""
    total, waiting = 0, [value]
    while waiting and total <= enough:
        match waiting.pop():
            case str(text):
                total += len(text)
            case dict(fields):
                total += sum(map(len, fields))
                waiting += fields.values()
            case list(items):
                waiting += items
        total += _BYTES_PER_VALUE
    return total
