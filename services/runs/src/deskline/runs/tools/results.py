"""Makes what a tool returned bounded and storable."""

import json
import re
from typing import Any

from deskline.contracts.text import clean
from deskline.runs.tools.protocol import ToolResult

MOST_BYTES = 1024 * 1024

_NUL_ESCAPE = re.compile(r"(\\\\)|\\u0000")


def result_of(output: str, *, is_error: bool = False, display: Any = None) -> ToolResult:
    """Display data that cannot be kept makes no error, because the tool's effect has happened."""
    encoded = clean(output[: MOST_BYTES + 1]).encode()
    output = encoded[:MOST_BYTES].decode(errors="ignore")
    if len(encoded) > MOST_BYTES:
        output += f"\n[The output was cut at {MOST_BYTES:,} bytes.]"
    try:
        return ToolResult(output, is_error, None if display is None else _storable(display))
    except (ValueError, TypeError, RecursionError) as error:
        return ToolResult(f"{output}\n[The display data was left out: {error}.]", is_error)


def _storable(display: Any) -> Any:
    text = clean(json.dumps(display, ensure_ascii=False, separators=(",", ":")))
    if len(text.encode()) > MOST_BYTES:
        raise ValueError(f"it is larger than {MOST_BYTES:,} bytes")
    text = _NUL_ESCAPE.sub(lambda found: found[1] or "\ufffd", text)
    return json.loads(text, parse_constant=lambda _: None)
