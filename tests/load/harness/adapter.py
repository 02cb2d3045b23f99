"""What the workloads need from a system's HTTP client."""

import json
import uuid
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator
from dataclasses import dataclass, field
from typing import Any

import aiohttp

from tests.load.harness.parts import Parts
from tests.load.harness.tokens import Rewrite

TextStream = AsyncGenerator[str | Rewrite, None]


class RunError(Exception):
    """The system reported an error, or returned something other than what was asked for."""


@dataclass
class Run:
    """Where a client stands in one run; adapters keep it current while they stream."""

    thread_id: str
    run_id: str | None = None
    cursor: str | None = None
    parts: Parts = field(default_factory=Parts)


def open_client(port: int) -> aiohttp.ClientSession:
    """A client for a server on loopback. Callers bound their own time and concurrency."""
    return aiohttp.ClientSession(
        f"http://127.0.0.1:{port}",
        connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=2),
        timeout=aiohttp.ClientTimeout(total=None),
        headers={"Accept-Encoding": "identity"},
        raise_for_status=True,
    )


class Adapter(ABC):
    def __init__(self, http: aiohttp.ClientSession) -> None:
        self.http = http

    async def create_thread(self) -> str:
        """By default the client picks the id and the first message creates the thread."""
        return str(uuid.uuid4())

    @abstractmethod
    def send(self, run: Run, message: str) -> TextStream:
        """Start a run and yield the reply's text until the stream ends."""

    async def get_json(self, path: str, **params: str) -> Any:
        async with self.http.get(path, params=params) as response:
            return json.loads(await response.read())


class DurableAdapter(Adapter):
    """A system that stores threads and runs, so history, reconnect and crash apply to it."""

    @abstractmethod
    def resume(self, run: Run) -> TextStream:
        """Yield the text after `run.cursor`, or all of it when the cursor is None."""

    @abstractmethod
    async def status(self, run: Run) -> str: ...

    @abstractmethod
    async def history(self, thread_id: str) -> list[str]:
        """The text of the thread's user and assistant messages."""
