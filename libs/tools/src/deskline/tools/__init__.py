"""The public API for your own tools."""

from deskline.tools.declaration import Effect, tool

__all__ = ["Effect", "tool"]
