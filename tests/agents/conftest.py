import pytest


@pytest.fixture
def admin(stack):
    """Of a new company, which inherits the agent `lead` and the model `main`."""
    return stack.person(role="admin")
