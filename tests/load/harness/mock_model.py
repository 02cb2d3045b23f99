"""A cheap OpenAI-compatible streaming /v1/chat/completions server on loopback.

The last user message chooses the reply's length and pace (see tokens.make_prompt). The first
token is sent at once. Writes never wait for the reader, so a slow server's backlog shows up as
token latency instead of slowing the model down.
"""

import argparse
import asyncio
import itertools
import json
import re
from typing import cast

import uvloop

from tests.load.harness.tokens import make_token, parse_prompt

_CONTENT_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)
_OK = b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n"
_BAD_REQUEST = b"HTTP/1.1 400 Bad Request\r\ncontent-length: 0\r\n\r\n"
_completion_ids = itertools.count()


class Completion:
    """One reply being written to a connection."""

    def __init__(self, transport: asyncio.Transport, tokens: int, rate: int) -> None:
        self._transport = transport
        self._tokens = tokens
        self._interval = 1 / rate if rate else 0.0
        self._loop = asyncio.get_running_loop()
        self._started = self._loop.time()
        self._sent = 0
        self._head = (
            f'{{"id":"chatcmpl-{next(_completion_ids)}","object":"chat.completion.chunk",'
            '"created":1700000000,"model":"mock",'
        )

    def start(self) -> None:
        self._transport.write(_OK)
        self._send_delta('{"role":"assistant","content":""}')
        self._send_due_tokens()

    def _send_due_tokens(self) -> None:
        while not self._transport.is_closing():
            self._send_delta(f'{{"content":"{make_token(self._sent)}"}}')
            self._sent += 1
            if self._sent >= self._tokens:
                self._finish()
                return
            if self._interval:
                due = self._started + self._sent * self._interval
                self._loop.call_at(due, self._send_due_tokens)
                return

    def _finish(self) -> None:
        self._send_delta("{}", finish_reason='"stop"')
        usage = {
            "prompt_tokens": 10,
            "completion_tokens": self._tokens,
            "total_tokens": self._tokens + 10,
        }
        self._send_event(f'{self._head}"choices":[],"usage":{json.dumps(usage)}}}')
        self._send_event("[DONE]", trailer=b"0\r\n\r\n")

    def _send_delta(self, delta: str, finish_reason: str = "null") -> None:
        choice = f'{{"index":0,"delta":{delta},"finish_reason":{finish_reason}}}'
        self._send_event(f'{self._head}"choices":[{choice}]}}')

    def _send_event(self, data: str, trailer: bytes = b"") -> None:
        event = f"data: {data}\n\n".encode()
        self._transport.write(b"%x\r\n%b\r\n%b" % (len(event), event, trailer))


class Connection(asyncio.Protocol):
    """Just enough HTTP/1.1: keep-alive requests with a Content-Length body."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._buffer = b""

    def data_received(self, data: bytes) -> None:
        self._buffer += data
        head, separator, rest = self._buffer.partition(b"\r\n\r\n")
        declared = _CONTENT_LENGTH.search(head)
        length = int(declared[1]) if declared else 0
        if not separator or len(rest) < length:
            return
        self._buffer = rest[length:]
        prompt = parse_prompt(rest[:length].decode(errors="replace"))
        if head.startswith(b"POST /v1/chat/completions ") and prompt:
            Completion(self._transport, *prompt).start()
        else:
            self._transport.write(_BAD_REQUEST)


async def serve(port: int) -> None:
    loop = asyncio.get_running_loop()
    server = await loop.create_server(Connection, "127.0.0.1", port, backlog=2048)
    await server.serve_forever()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, required=True)
    uvloop.run(serve(parser.parse_args().port))
