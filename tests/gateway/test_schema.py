from pathlib import Path

from graphql import build_schema, find_breaking_changes, find_dangerous_changes

from deskline.gateway.graphql.schema import schema

SNAPSHOT = Path(__file__).parents[2] / "services/gateway/schema.graphql"
PROMISED = Path(__file__).with_name("promised.graphql")


def test_the_snapshot_is_the_served_schema():
    renew = "python -m deskline.gateway.graphql.schema > services/gateway/schema.graphql"

    assert SNAPSHOT.read_text().strip() == schema.as_str(), f"Run: {renew}"


def test_every_promised_name_is_served_with_its_type_and_default():
    promised, served = build_schema(PROMISED.read_text()), build_schema(schema.as_str())

    assert find_breaking_changes(promised, served) == []
    changes = {change.type.name for change in find_dangerous_changes(promised, served)}
    assert "ARG_DEFAULT_VALUE_CHANGE" not in changes
