"""The public API for your own tools."""

from deskline.tools.calls import Result, ToolContext
from deskline.tools.declaration import Effect, Role, tool

__all__ = ["Effect", "Result", "Role", "ToolContext", "tool"]
