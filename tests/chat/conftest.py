import pytest


@pytest.fixture(scope="module")
async def second_chat(stack):
    """Another replica, so that racing requests meet in the database and not in one process."""
    replica = await stack.serve("chat")
    yield
    await replica.stop()
