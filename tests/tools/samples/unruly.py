"""Tools that behave, and tools that do not."""

import asyncio
import os
import subprocess
import sys
import time
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, SecretStr

from deskline.tools import Result, ToolContext, tool


@tool(effect="read", idempotent=True, timeout=9, roles=["admin"], summary="Book {seats} on {day}")
def book(day: date, seats: Annotated[int, Field(ge=1)] = 2, json: str = ""):
    """Book a table.

    Args:
        day: When to come.
    """
    return {"weekday": day.strftime("%A"), "seats": seats}


@tool(summary=lambda cents: f"Pay {cents}")
def pay(key: SecretStr, cents: Annotated[int, AfterValidator(lambda whole: whole * 100)]):
    return f"{key.get_secret_value()} {cents}"


@tool(effect="read")
async def whoami(caller: ToolContext, keep_token_in: str = ""):
    if keep_token_in:
        await asyncio.to_thread(Path(keep_token_in).write_text, caller.token)
    return Result(f"My token is {caller.token}", display=asdict(caller))


@tool
def variables():
    return dict(os.environ)


@tool
def pid():
    return os.getpid()


@tool
def misbehave(how: str):
    match how:
        case "raise":
            raise LookupError("no such customer")
        case "exit":
            sys.exit(3)
        case "vanish":
            os._exit(1)
        case "print":
            print("noise" * 100_000)
            return sys.stdin.read() or "quiet"
        case "huge":
            return Result("é" * 5_000_000, display=["x" * 2_000_000])
        case "unclean":
            return Result("a\0b\ud800", display={"k\0": ["\0\\u0000", float("nan")]})


@tool
def spin(note: str):
    helper = subprocess.Popen(["sleep", "100"])
    Path(note).write_text(f"{os.getpid()} {helper.pid}")
    return sum(range(10**13))  # one call that never gives up the interpreter's lock


@tool(timeout=2)
def wait_for(file: str):
    Path(f"{file}.{os.getpid()}").touch()
    while not Path(file).exists():
        time.sleep(0.01)
    return "released"
