"""The places that one company's configuration takes tools from, as they are stored."""

from msgspec import Struct

from deskline.contracts.config import Configuration


class ToolSources(Struct, frozen=True, omit_defaults=True):
    company: str
    modules: tuple[str, ...] = ()


def sources_from(config: Configuration) -> ToolSources:
    return ToolSources(config.company.id, tuple(config.tools.modules))
