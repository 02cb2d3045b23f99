from contextlib import AsyncExitStack

import pytest
from hypothesis import settings

from tests.support import servers
from tests.support.model import model_server
from tests.support.stack import open_stack, prepare_migrated, sql

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
async def postgres(tmp_path_factory):
    with servers.postgres(tmp_path_factory.mktemp("postgres")) as server:
        await prepare_migrated(server)
        yield server


@pytest.fixture(scope="session")
async def _second_postgres(tmp_path_factory):
    with servers.postgres(tmp_path_factory.mktemp("postgres")) as server:
        await prepare_migrated(server)
        yield server


@pytest.fixture
async def breakable_postgres(_second_postgres):
    """For a test that stops its database, and starts it again."""
    yield _second_postgres
    try:
        await sql(_second_postgres.url, "SELECT 1")
    except OSError:  # the test failed half way
        _second_postgres.start()


@pytest.fixture(scope="session")
async def model():
    async with model_server() as server:
        yield server


@pytest.fixture(scope="session")
async def stack(postgres, model, tmp_path_factory):
    """Shared by the tests that break nothing. Each of them brings its own company."""
    async with open_stack(postgres, tmp_path_factory.mktemp("stack"), model.url) as shared:
        yield shared
        assert "Traceback" not in shared.logs()


@pytest.fixture
def person(stack):
    return stack.person()


@pytest.fixture
async def new_stack(postgres, model, tmp_path_factory):
    """Starts an installation for this test alone, with the arguments of `open_stack`."""
    async with AsyncExitStack() as stacks:

        async def start(postgres=postgres, **options):
            folder = tmp_path_factory.mktemp("stack")
            opening = open_stack(postgres, folder, model.url, **options)
            return await stacks.enter_async_context(opening)

        yield start
