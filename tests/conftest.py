import os
import signal
from contextlib import AsyncExitStack

import pytest
from hypothesis import settings

from deskline.cli import ports
from tests.support import servers
from tests.support.model import model_server
from tests.support.stack import open_stack, prepare_migrated, sql
from tests.support.tools import Effects, with_tools

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A background job ignores SIGINT, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# A port is chosen some seconds before it is bound, so each test process has a range of its own.
_first_port = 10_000 + 2_500 * (int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]) % 4)
ports.CANDIDATES = range(_first_port, _first_port + 2_500)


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


@pytest.fixture(scope="session")
async def tool_stack(postgres, model, tmp_path_factory):
    """As `stack`, with the tools of `effect_tools`, and retries that hardly wait."""
    options = {"configs": [with_tools()], "model_retry_seconds": 0.01}
    async with open_stack(
        postgres, tmp_path_factory.mktemp("stack"), model.url, **options
    ) as shared:
        yield shared
        assert '"level": "error"' not in shared.logs()


@pytest.fixture
def owner(tool_stack):
    """A person whose agent has tools."""
    return tool_stack.person()


@pytest.fixture
def effects(tmp_path):
    return Effects(tmp_path / "effects")
