"""Bodies too large for one broker message.

The sender keeps the body and sends a slip; the receiver collects the body piece by piece. Pushing
the pieces instead would scatter them over the replicas of a queue group.
"""

import asyncio
from itertools import count

import msgspec
from nats.aio.client import Client
from nats.aio.msg import Msg

HEADER_ROOM = 4096
_SLIP_MARK = b"@"  # no JSON begins with it
_KEEP_SECONDS = 30
_PIECE_TIMEOUT = 5


class _Slip(msgspec.Struct, array_like=True):
    address: str
    size: int


class Parcels:
    def __init__(self, connection: Client) -> None:
        self._connection = connection
        self._depot = connection.new_inbox()
        self._numbers = count()
        self._held: dict[str, tuple[bytes, asyncio.TimerHandle]] = {}

    async def open(self) -> None:
        await self._connection.subscribe(f"{self._depot}.*", cb=self._hand_out)

    @property
    def _piece_size(self) -> int:
        return self._connection.max_payload - HEADER_ROOM

    def wrap(self, body: bytes) -> bytes:
        if len(body) <= self._piece_size:
            return body
        address = f"{self._depot}.{next(self._numbers)}"
        expiry = asyncio.get_running_loop().call_later(_KEEP_SECONDS, self._held.pop, address)
        self._held[address] = body, expiry
        return _SLIP_MARK + msgspec.json.encode(_Slip(address, len(body)))

    async def unwrap(self, data: bytes) -> bytes:
        if not data.startswith(_SLIP_MARK):
            return data
        slip, body = msgspec.json.decode(data[1:], type=_Slip), bytearray()
        while len(body) < slip.size:
            piece = await self._connection.request(slip.address, b"%d" % len(body), _PIECE_TIMEOUT)
            body += piece.data
        return bytes(body)

    async def _hand_out(self, message: Msg) -> None:
        if message.subject not in self._held:
            return
        body, expiry = self._held[message.subject]
        start = int(message.data)
        end = start + self._piece_size
        if end >= len(body):
            expiry.cancel()
            del self._held[message.subject]
        await self._connection.publish(message.reply, body[start:end])
