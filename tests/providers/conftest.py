import warnings

import pytest

from deskline.runs.models.providers import open_providers
from tests.providers.calling import SETTINGS, open_server


@pytest.fixture(autouse=True)
def no_cloud_identity(monkeypatch):
    """Whatever a test gets wrong, boto3 does not go looking for the machine's credentials."""
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "dummy-id")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy-secret")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


@pytest.fixture
async def server():
    async with open_server() as opened:
        yield opened


@pytest.fixture
async def providers():
    async with open_providers(SETTINGS) as opened:
        yield opened


@pytest.fixture(autouse=True)
def any_model_name():
    """The models that the tests name will be retired one day, which is no fault of ours."""
    warnings.filterwarnings("ignore", "Model .* is deprecated by its provider")
