"""One process: it loads one module, then answers one request at a time."""

import asyncio
import os
import socket
from collections.abc import Iterator

import msgspec

from deskline.contracts.text import clean
from deskline.runs.tools.protocol import NotRunError
from deskline.runs.tools.python.child.loading import load
from deskline.runs.tools.python.messages import NUMBER, Load, Prepare, Run, framed


def serve(descriptor: int) -> None:
    channel = socket.socket(fileno=descriptor)
    # If a tool's own child held the channel open, the worker would not see this process end.
    channel.set_inheritable(False)
    os.register_at_fork(after_in_child=lambda: _let_go(channel))
    messages = _messages(channel)

    # One loop for all calls, so that a module can keep an async client.
    with asyncio.Runner() as runner:
        functions, loaded = load(msgspec.json.decode(next(messages, b""), type=Load))
        channel.sendall(framed(loaded))
        decoder = msgspec.json.Decoder[Prepare | Run](Prepare | Run)
        for request in map(decoder.decode, messages):
            answer: object
            try:
                function = functions.get(request.name)
                if function is None:
                    raise NotRunError("The tool no longer exists.")
                if isinstance(request, Prepare):
                    answer = function.prepare(request.arguments)
                else:
                    answer = function.run(request, runner)
            except NotRunError as error:
                answer = clean(str(error))
            channel.sendall(framed(answer))


def _let_go(channel: socket.socket) -> None:
    if channel.fileno() >= 0:  # `close` would wait for the stream that reads from it
        os.close(channel.detach())


def _messages(channel: socket.socket) -> Iterator[bytes]:
    channel.setblocking(True)
    with channel.makefile("rb") as stream:
        while header := stream.read(NUMBER.size):
            yield stream.read(NUMBER.unpack(header)[0])
