"""The places that one company's configuration takes tools from, as they are stored."""

from msgspec import Struct

from deskline.contracts.config import Configuration, McpConfig


class ToolSources(Struct, frozen=True, omit_defaults=True):
    company: str
    modules: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    mcp: tuple[McpConfig, ...] = ()


def sources_from(config: Configuration) -> ToolSources:
    tools = config.tools
    return ToolSources(config.company.id, tuple(tools.modules), tuple(tools.env), tuple(config.mcp))
