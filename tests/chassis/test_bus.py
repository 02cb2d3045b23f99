import asyncio

from deskline.chassis.bus import open_bus
from deskline.chassis.settings import Settings
from deskline.contracts.operations import Ping


async def test_a_call_is_cancelled_even_as_its_answer_arrives(stack):
    """Otherwise a stream that was checking the log would outlive its token or its reader."""
    async with open_bus(Settings(nats_url=stack.broker.url), "test") as bus:
        for _ in range(3):
            call = asyncio.create_task(bus.call(Ping("usage")))
            await asyncio.sleep(0)  # lets it send its request
            (answer,) = bus.connection._resp_map.values()
            answer.add_done_callback(lambda _, call=call: call.cancel())
            await asyncio.wait([call])
            assert call.cancelled()
