"""Between a server's names, arguments and results, and ours."""

import hashlib
import json
import re
from typing import Any

from mcp import types

from deskline.contracts.config import McpConfig
from deskline.contracts.text import clean
from deskline.runs.tools.protocol import ToolResult, ToolSpec
from deskline.runs.tools.results import result_of

_LONGEST_NAME = 64


def safe_name(server_id: str, name: str) -> str:
    """A name that had to be changed ends in a digest, so that it stays unlike the others."""
    whole = f"{server_id}__{name}"
    safe = re.sub(r"[^A-Za-z0-9_-]", "_", whole)
    if safe == whole and len(safe) <= _LONGEST_NAME:
        return safe
    return f"{safe[: _LONGEST_NAME - 9]}_{_digest(name)[:8]}"


def spec_of(config: McpConfig, tool: types.Tool) -> ToolSpec:
    """The tool's annotations are ignored: only the operator says what it may change."""
    address = config.url or [config.command, config.args, config.cwd]
    return ToolSpec(
        name=safe_name(config.id, tool.name),
        description=clean(tool.description or tool.title or ""),
        parameters={"properties": {}, **tool.input_schema},
        effect=config.effects.get(tool.name, config.effect),
        source="mcp",
        timeout_seconds=config.timeout,
        roles=None if config.roles is None else frozenset(config.roles),
        revision=_digest([address, tool.name, tool.input_schema])[:16],
    )


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def with_defaults(value: Any, schema: Any, root: dict[str, Any]) -> Any:
    """Fills objects at any depth, but not below a choice of schemas, where no default is sure."""
    if not isinstance(schema, dict):
        return value
    if (reference := str(schema.get("$ref", ""))).startswith("#/"):
        target: Any = root
        for step in reference.split("/")[1:]:
            target = target.get(step) if isinstance(target, dict) else None
        schema = {**target, **schema} if isinstance(target, dict) else schema
    if isinstance(value, list):
        return [with_defaults(item, schema.get("items"), root) for item in value]
    if not isinstance(value, dict) or not isinstance(known := schema.get("properties"), dict):
        return value
    defaults = {k: s["default"] for k, s in known.items() if isinstance(s, dict) and "default" in s}
    return defaults | {k: with_defaults(item, known.get(k), root) for k, item in value.items()}


def result_from(answer: types.CallToolResult) -> ToolResult:
    structured = answer.structured_content
    output = "\n".join(map(_text, answer.content))
    if not output and structured is not None:
        output = json.dumps(structured, ensure_ascii=False)
    # Not as display data: servers repeat their whole output there, and it would outlive a purge.
    return result_of(output, is_error=answer.is_error)


def _text(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent():
            return block.text
        case types.EmbeddedResource(resource=types.TextResourceContents() as resource):
            return resource.text
        case types.ResourceLink():
            return f"[A link to {block.name}: {block.uri}]"
        case _:
            return f"[Content of type {block.type}, which cannot be shown as text.]"
