"""The built-in tool that reads a public web page."""

import asyncio
from typing import Any

import aiohttp
from yarl import URL

from deskline.chassis.egress import EgressError, guarded_connector, web_url
from deskline.chassis.settings import MIB, Settings
from deskline.contracts.tools import Effect
from deskline.runs.tools.protocol import NotRunError, Prepared, ToolCaller, ToolResult, ToolSpec
from deskline.runs.tools.results import result_of

_MOST_BYTES = 2 * MIB
_MOST_REDIRECTS = 5
_SECONDS = 20
_HEADERS = {"User-Agent": "Deskline", "Accept": "text/markdown, text/html;q=0.9, */*;q=0.5"}
_HTML = ("text/html", "application/xhtml+xml")
_TEXT_ENDINGS = ("json", "xml", "javascript", "yaml", "toml")


class FetchUrl:
    spec = ToolSpec(
        name="fetch_url",
        description="Read a public web page or text file.",
        parameters={
            "type": "object",
            "properties": {"url": {"type": "string", "description": "An http or https URL."}},
            "required": ["url"],
            "additionalProperties": False,
        },
        effect=Effect.READ,
        source="builtin",
    )

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._converting = asyncio.Semaphore(2)  # leaves threads for name look-ups

    async def prepare(self, arguments: dict[str, Any], caller: ToolCaller) -> Prepared:
        if arguments.keys() != {"url"} or not isinstance(arguments["url"], str):
            raise NotRunError("The arguments are not valid: give `url`, as text, and nothing else.")
        try:
            web_url(arguments["url"])
        except EgressError as error:
            raise NotRunError(str(error)) from None
        return Prepared(arguments)

    async def run(self, prepared: dict[str, Any], caller: ToolCaller) -> ToolResult:
        try:
            return await self._fetch(web_url(prepared["url"]))
        except EgressError as error:
            problem = str(error)
        except TimeoutError:
            problem = f"The page did not arrive within {_SECONDS} s."
        except aiohttp.TooManyRedirects:
            problem = f"The page redirects more than {_MOST_REDIRECTS} times."
        except (aiohttp.ClientError, ValueError) as error:
            problem = f"The page could not be fetched ({type(error).__name__}): {error}"
        return result_of(problem, is_error=True)

    async def _fetch(self, url: URL) -> ToolResult:
        # A session for each call, so that no cookie passes from one person to another.
        session = aiohttp.ClientSession(
            connector=guarded_connector(self._settings),
            timeout=aiohttp.ClientTimeout(total=_SECONDS),
            headers=_HEADERS,
        )
        async with session, session.get(url, max_redirects=_MOST_REDIRECTS + 1) as response:
            if response.status >= 300:
                problem = f"The server answered {response.status} {response.reason or ''}"
                return result_of(f"{problem.strip()}.", is_error=True)
            kind = response.content_type
            unnamed = kind == "application/octet-stream"
            if not (unnamed or kind.startswith("text/") or kind.endswith(_TEXT_ENDINGS)):
                return _not_text(kind)
            try:
                body = await response.content.readexactly(_MOST_BYTES + 1)
            except asyncio.IncompleteReadError as whole:
                body = whole.partial
        declared = response.headers.get("Content-Type")
        async with self._converting:
            return await asyncio.to_thread(_read, body, kind, declared, str(response.url))


def _not_text(kind: str) -> ToolResult:
    return result_of(f"The content is {kind} and not text, so it cannot be read.", is_error=True)


def _read(body: bytes, kind: str, content_type: str | None, url: str) -> ToolResult:
    import html_to_markdown
    from w3lib.encoding import html_to_unicode

    is_cut = len(body) > _MOST_BYTES
    _, text = html_to_unicode(content_type, body[:_MOST_BYTES])
    if "\0" in text and not kind.startswith("text/"):
        return _not_text(kind)
    if kind in _HTML:
        options = html_to_markdown.ConversionOptions(
            base_url=url, skip_images=True, compact_tables=True, extract_metadata=False
        )
        text = html_to_markdown.convert(text, options).content or ""
    note = f"[Only the first {_MOST_BYTES:,} bytes were read.]\n" if is_cut else ""
    return result_of(note + (text.strip() or "The page has no text."))
