"""A digest of a tool's code, which comments, layout and unrelated code leave unchanged."""

import ast
import hashlib
import inspect
import json
import linecache
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

_DEFINITIONS = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef


def revision_of(function: Callable[..., Any], parameters: dict[str, Any]) -> str:
    """Covers the function, and the helpers and constants in its file that it leads to."""
    code = getattr(inspect.unwrap(function), "__code__", None)
    statements = _reached(code.co_filename, code.co_firstlineno) if code else []
    text = json.dumps([sorted(map(ast.unparse, statements)), parameters], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _reached(path: str, line: int) -> list[ast.stmt]:
    statements, binding = _parsed(path)
    reached = [s for s in statements if line <= (s.end_lineno or 0)][:1]
    for statement in reached:  # which grows meanwhile
        for name in {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}:
            reached += [found for found in binding.get(name, ()) if found not in reached]
    return reached


@cache
def _parsed(path: str) -> tuple[list[ast.stmt], dict[str, list[ast.stmt]]]:
    statements = ast.parse("".join(linecache.getlines(path))).body
    binding = defaultdict(list)
    for statement in statements:
        for name in _bound_by(statement):
            binding[name].append(statement)
    return statements, binding


def _bound_by(statement: ast.stmt) -> Iterator[str]:
    if isinstance(statement, _DEFINITIONS):
        yield statement.name
    elif isinstance(statement, ast.Assign | ast.AnnAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        names = (node for target in targets for node in ast.walk(target))
        yield from (node.id for node in names if isinstance(node, ast.Name))
