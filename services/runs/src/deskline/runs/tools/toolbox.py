"""Every tool that a company's sources and the built-ins offer."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from deskline.chassis.settings import Settings
from deskline.runs.tools.protocol import Tool
from deskline.runs.tools.sources import ToolSources


class Toolbox:
    async def tools(self, sources: Sequence[ToolSources], globs: Sequence[str]) -> dict[str, Tool]:
        """Those whose names match one of the globs. An earlier source wins a name."""
        return {}


@asynccontextmanager
async def open_toolbox(settings: Settings) -> AsyncIterator[Toolbox]:
    yield Toolbox()
