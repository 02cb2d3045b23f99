"""Tools for tests. Each call leaves a line in the file that it is given, to be counted."""

import asyncio
import time
from pathlib import Path

from deskline.tools import Result, tool


def _act(path, line="acted"):
    with Path(path).open("a") as file:
        file.write(f"{line}\n")


def _hold(path):
    while Path(f"{path}.hold").exists():
        time.sleep(0.01)


@tool
def pay(path: str, cents: int = 100, api_key: str = "") -> str:
    """Has an external effect, and then does not return while it is held."""
    _act(path, f"paid {cents}")
    _hold(path)
    return f"Paid {cents}."


@tool(idempotent=True)
def upsert(path: str) -> str:
    _act(path)
    _hold(path)
    return "Stored."


@tool(effect="internal-write")
def note(path: str) -> str:
    _act(path)
    return "Noted."


@tool(effect="read")
def look(path: str) -> str:
    _act(path)
    _hold(path)
    return "Seen."


@tool(effect="read")
def report(size: int, password: str = "") -> Result:
    """Repeats its secret, as careless tools do."""
    return Result(f"Signed in with {password}. {'x' * size} END-OF-REPORT", display={"size": size})


@tool(effect="read")
def explode() -> str:
    raise RuntimeError("the fuse was lit")


@tool(effect="read", timeout=0.2)
async def hang() -> str:
    await asyncio.Event().wait()
    return ""


@tool(timeout=0.5)
def pay_slowly(path: str) -> str:
    _act(path)
    time.sleep(3600)
    return ""


@tool(effect="read", roles=["admin"])
def audit() -> str:
    return "Audited."
