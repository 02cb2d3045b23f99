import pytest

from tests.cli.command import Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
