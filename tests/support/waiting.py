"""Tests wait for conditions, never for a fixed time."""

import asyncio
import inspect
import time


async def eventually(condition, seconds=20):
    """Returns the first true value of `condition()`, which may be async and may use `assert`."""
    deadline, pause = time.monotonic() + seconds, 0.01
    while True:
        try:
            value = condition()
            value = await value if inspect.isawaitable(value) else value
            assert value, f"{condition} was still {value!r} after {seconds} s"
            return value
        except AssertionError:
            if time.monotonic() > deadline:
                raise
        await asyncio.sleep(pause)
        pause = min(1.5 * pause, 0.2)
