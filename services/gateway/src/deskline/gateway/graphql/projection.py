"""A selection of plain fields, worked out once and then applied to any number of objects.

graphql-core resolves, checks and completes every field of every object afresh. For an event on the
token path or a row of a long page, that is most of the cost.
"""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from graphql import (
    GraphQLField,
    GraphQLObjectType,
    get_nullable_type,
    is_leaf_type,
    is_list_type,
)
from graphql.execution.collect_fields import GroupedFieldSet
from strawberry.schema.schema_converter import GraphQLCoreConverter

Projection = Callable[[Any], dict[str, Any]]
_Step = Callable[[Any], Any]


def prepare(kind: GraphQLObjectType, selected: GroupedFieldSet) -> Projection | None:
    """None unless every selected field is a scalar attribute, or a list of scalars."""
    plan: list[tuple[str, _Step, _Step]] = []
    for key, (details, *_) in selected.items():
        name = details.node.name.value
        steps = (lambda _: kind.name, str) if name == "__typename" else _plain(kind.fields[name])
        if steps is None:
            return None
        plan.append((key, steps[0], steps[1]))

    def project(source: Any) -> dict[str, Any]:
        return {
            key: None if (value := read(source)) is None else serialize(value)
            for key, read, serialize in plan
        }

    return project


def _plain(field: GraphQLField) -> tuple[_Step, _Step] | None:
    declared = field.extensions.get(GraphQLCoreConverter.DEFINITION_BACKREF)
    if declared is None or not declared.is_basic_field:
        return None
    read = attrgetter(declared.python_name)
    kind: Any = get_nullable_type(field.type)
    if is_leaf_type(kind):
        return read, kind.coerce_output_value
    if is_list_type(kind) and is_leaf_type(item := get_nullable_type(kind.of_type)):
        return read, lambda values: [*map(item.coerce_output_value, values)]
    return None
