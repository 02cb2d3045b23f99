"""JSON Schema, for schemas that come from admins and MCP servers and so are not trusted."""

from itertools import islice
from typing import Any

import jsonschema_rs

_MOST_PROBLEMS = 5


def _validator(schema: dict[str, Any]) -> jsonschema_rs.Validator:
    # No `$ref` is fetched, patterns match in linear time, and messages quote no value.
    return jsonschema_rs.validator_for(
        schema, offline=True, pattern_options=jsonschema_rs.RegexOptions(), mask="the value"
    )


def flaw_in(schema: dict[str, Any]) -> str | None:
    """Why the schema cannot be used, if it cannot."""
    try:
        _validator(schema)
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        return str(error).splitlines()[0]
    return None


def mismatch(schema: dict[str, Any], value: Any) -> str | None:
    """How the value fails a usable schema, if it does."""
    errors = islice(_validator(schema).iter_errors(value), _MOST_PROBLEMS)
    problems = (f"at /{'/'.join(map(str, e.instance_path))}: {e.message}" for e in errors)
    return "; ".join(problems) or None
