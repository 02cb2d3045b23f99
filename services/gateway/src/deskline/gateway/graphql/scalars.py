"""The schema's own scalars."""

from typing import Any, NewType

import strawberry
from graphql import GraphQLError
from strawberry.types.scalar import ScalarDefinition

Long = NewType("Long", int)
Json = NewType("Json", object)
Part = NewType("Part", object)

_LARGEST_LONG = 2**53 - 1  # what JavaScript holds exactly


def _parse_long(value: Any) -> int:
    if type(value) is not int or abs(value) > _LARGEST_LONG:
        raise GraphQLError("A Long is a whole number of at most 53 bits.")
    return value


SCALARS: dict[object, ScalarDefinition] = {
    Long: strawberry.scalar(
        name="Long", description="A whole number that may pass 32 bits.", parse_value=_parse_long
    ),
    Json: strawberry.scalar(name="JSON", description="Any JSON value."),
    Part: strawberry.scalar(
        name="Part",
        description="A JSON object with an `id` and a `type`. Ignore types that you do not know.",
    ),
}
