"""The schema's own scalars."""

import sys
from typing import Any, NewType

import strawberry
from graphql import GraphQLError, Undefined
from strawberry.types.scalar import ScalarDefinition

Long = NewType("Long", int)
Json = NewType("Json", object)
Part = NewType("Part", object)

_LARGEST_LONG = 2**53 - 1  # what JavaScript holds exactly


def _parse_long(value: Any) -> int:
    if type(value) is not int or abs(value) > _LARGEST_LONG:
        raise GraphQLError("A Long is a whole number of at most 53 bits.")
    return value


def _parse_json(value: Any) -> Any:
    """Inside a literal, a variable that was not given is null."""
    match value:
        case dict():
            return {key: _parse_json(item) for key, item in value.items()}
        case list():
            return [*map(_parse_json, value)]
        case int() | float() if not abs(value) <= sys.float_info.max:
            raise GraphQLError("A number in JSON must fit a 64-bit float.")
        case _:
            return None if value is Undefined else value


SCALARS: dict[object, ScalarDefinition] = {
    Long: strawberry.scalar(
        name="Long", description="A whole number that may pass 32 bits.", parse_value=_parse_long
    ),
    Json: strawberry.scalar(name="JSON", description="Any JSON value.", parse_value=_parse_json),
    Part: strawberry.scalar(
        name="Part",
        description="A JSON object with an `id` and a `type`. Ignore types that you do not know.",
    ),
}
