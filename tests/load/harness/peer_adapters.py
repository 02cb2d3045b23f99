"""Clients for the peers and the two baselines."""

import json

import aiohttp

from tests.load.harness.adapter import Adapter, DurableAdapter, Run, RunError, TextStream
from tests.load.harness.sse import read_events


class Direct(Adapter):
    """The mock model with nothing in between: measures the harness itself."""

    async def send(self, run: Run, message: str) -> TextStream:
        body = {"stream": True, "messages": [{"role": "user", "content": message}]}
        async with self.http.post("/v1/chat/completions", json=body) as response:
            async for event in read_events(response):
                if event.data != "[DONE]":
                    for choice in json.loads(event.data)["choices"]:
                        yield choice["delta"].get("content", "")


class Floor(Adapter):
    """A bare endpoint that streams text deltas and stores nothing."""

    async def send(self, run: Run, message: str) -> TextStream:
        async with self.http.post("/chat", json={"message": message}) as response:
            async for event in read_events(response):
                yield json.loads(event.data)["text"]


class LangGraph(DurableAdapter):
    """The LangGraph platform API, which Aegra also serves."""

    replay_all_cursor = "-1"

    async def create_thread(self) -> str:
        async with self.http.post("/threads", json={}) as response:
            return str((await response.json())["thread_id"])

    async def send(self, run: Run, message: str) -> TextStream:
        body = {
            "assistant_id": "chat",
            "input": {"messages": [{"role": "user", "content": message}]},
            "stream_mode": ["messages-tuple"],
            "stream_resumable": True,
            "on_disconnect": "continue",
        }
        async with self.http.post(f"/threads/{run.thread_id}/runs/stream", json=body) as response:
            run.run_id = response.headers["Content-Location"].rpartition("/")[2]
            async for text in self._read(run, response):
                yield text

    async def resume(self, run: Run) -> TextStream:
        path = f"/threads/{run.thread_id}/runs/{run.run_id}/stream"
        headers = {"Last-Event-ID": run.cursor or self.replay_all_cursor}
        async with self.http.get(path, headers=headers) as response:
            async for text in self._read(run, response):
                yield text

    async def status(self, run: Run) -> str:
        return str((await self.get_json(f"/threads/{run.thread_id}/runs/{run.run_id}"))["status"])

    async def history(self, thread_id: str) -> list[str]:
        state = await self.get_json(f"/threads/{thread_id}/state")
        return [message["content"] for message in state["values"].get("messages", [])]

    @staticmethod
    async def _read(run: Run, response: aiohttp.ClientResponse) -> TextStream:
        async for event in read_events(response):
            run.cursor = event.id or run.cursor
            if event.name == "messages":
                yield json.loads(event.data)[0]["content"]
            elif event.name == "error":
                raise RunError(event.data)


class Agno(DurableAdapter):
    """AgentOS background runs. The cursor is the payload's event_index, not an SSE id."""

    async def send(self, run: Run, message: str) -> TextStream:
        form = {
            "message": message,
            "session_id": run.thread_id,
            "stream": "true",
            "background": "true",
        }
        async with self.http.post("/agents/chat/runs", data=form) as response:
            async for text in self._read(run, response):
                yield text

    async def resume(self, run: Run) -> TextStream:
        form = {"session_id": run.thread_id}
        if run.cursor is not None:
            form["last_event_index"] = run.cursor
        async with self.http.post(f"/agents/chat/runs/{run.run_id}/resume", data=form) as response:
            async for text in self._read(run, response):
                yield text

    async def status(self, run: Run) -> str:
        found = await self.get_json(f"/agents/chat/runs/{run.run_id}", session_id=run.thread_id)
        return str(found["status"])

    async def history(self, thread_id: str) -> list[str]:
        session = await self.get_json(f"/sessions/{thread_id}", type="agent")
        return [message["content"] for message in session.get("chat_history", [])]

    @staticmethod
    async def _read(run: Run, response: aiohttp.ClientResponse) -> TextStream:
        async for event in read_events(response):
            payload = json.loads(event.data)
            run.run_id = payload.get("run_id", run.run_id)
            if "event_index" in payload:
                run.cursor = str(payload["event_index"])
            if event.name == "RunContent":
                yield payload.get("content") or ""
            elif event.name in ("RunError", "error"):
                raise RunError(event.data)
