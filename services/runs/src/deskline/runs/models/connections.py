"""The pools of connections that model calls share."""

import urllib.request
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager
from functools import lru_cache
from urllib.parse import urlsplit

import aiohttp

from deskline.chassis.egress import guarded_connector
from deskline.chassis.settings import Settings

CONNECT_SECONDS = 10
_IDLE_SECONDS = 4  # common model servers close their connections after five


class Connections:
    def __init__(self, settings: Settings, *, guarded: bool) -> None:
        """A guarded pool, for addresses that came through the API, reaches only public ones."""
        self.guarded = guarded
        if guarded:
            connector = guarded_connector(
                settings,
                allow_loopback=settings.development,
                limit=0,
                keepalive_timeout=_IDLE_SECONDS,
            )
        else:
            connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=_IDLE_SECONDS)
        self._http = aiohttp.ClientSession(
            connector=connector,
            timeout=aiohttp.ClientTimeout(
                sock_connect=CONNECT_SECONDS, sock_read=settings.model_silence_seconds
            ),
            cookie_jar=aiohttp.DummyCookieJar(),  # one company's call must not shape another's
        )

    def request(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes
    ) -> AbstractAsyncContextManager[aiohttp.ClientResponse]:
        proxy = None if self.guarded else _proxy_for(url)  # a proxy would hide it from the guard
        return self._http.request(
            method, url, data=body, headers=headers, proxy=proxy, allow_redirects=False
        )

    async def aclose(self) -> None:
        await self._http.close()


@lru_cache(maxsize=1024)
def _proxy_for(url: str) -> str | None:
    """aiohttp's `trust_env` would look this up, in a thread, for every call."""
    address = urlsplit(url)
    if urllib.request.proxy_bypass(address.netloc):
        return None
    return urllib.request.getproxies().get(address.scheme)
