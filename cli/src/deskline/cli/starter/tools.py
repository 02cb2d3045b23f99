"""Your agents' tools. A tool's name, type hints and docstring describe it to the model."""

from datetime import UTC, datetime

from deskline.tools import tool


@tool(effect="read")  # or internal-write, external-write (the default), destructive
def current_time() -> str:
    """The current date and time, in UTC."""
    return datetime.now(UTC).isoformat(timespec="seconds")
