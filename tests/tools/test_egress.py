"""The address rules as pure functions, and the connector against loopback servers."""

import pytest
from aiohttp import ClientSession, web
from aiohttp.test_utils import TestServer as Server

from deskline.chassis.egress import EgressError, Rules, guarded_connector, require_public, web_url
from deskline.chassis.settings import Settings

NOT_PUBLIC = """
    0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 127.9.9.9 169.254.0.7 172.16.0.1 192.0.0.9
    192.168.1.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:10.0.0.1
    ::ffff:127.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2001::1 2001:db8::1
    2002:a00:1::1 fc00::1 fe80::1%eth0 fec0::1 ff02::1
""".split()  # noqa: SIM905


@pytest.mark.parametrize("address", NOT_PUBLIC)
def test_an_address_that_is_not_public_is_refused(address):
    assert not Rules([]).allow("example.com", address)


@pytest.mark.parametrize("address", ["8.8.8.8", "::ffff:8.8.8.8", "64:ff9b::8.8.8.8", "2600::1"])
def test_a_public_address_is_allowed(address):
    assert Rules([]).allow("example.com", address)


def test_the_operator_lists_names_addresses_and_ranges():
    rules = Rules(["Wiki.Internal", "10.0.0.5", "192.168.4.0/24", "[fd00::1]"])
    assert rules.allow("wiki.internal.", "10.9.9.9")
    assert not rules.allow("other.wiki.internal", "10.9.9.9")
    for address in "10.0.0.5", "::ffff:10.0.0.5", "192.168.4.200", "fd00::1":
        assert rules.allow("any", address)
    for address in "10.0.0.6", "192.168.5.1", "fd00::2", "127.0.0.1":
        assert not rules.allow("any", address)


def test_allowing_loopback_allows_nothing_else():
    rules = Rules([], allow_loopback=True)
    assert all(rules.allow("any", address) for address in ("127.0.0.1", "::1", "::ffff:127.0.0.1"))
    assert not any(rules.allow("any", address) for address in ("10.0.0.1", "0.0.0.0"))


@pytest.mark.parametrize("text", ["", "example.com", "file:///x", "http://", "http://a:99999"])
def test_only_web_urls_are_urls(text):
    with pytest.raises(EgressError, match="not a valid URL"):
        web_url(text)


@pytest.fixture
async def site():
    async def answer(request):
        server.paths.append(request.path)
        if request.path == "/away":
            raise web.HTTPFound(server.make_url("/inner"))
        return web.Response(text="here")

    app = web.Application()
    app.router.add_get("/{path:.*}", answer)
    async with Server(app, host="127.0.0.1") as server:
        server.paths = []
        yield server


async def get(url, private_hosts=(), **options):
    connector = guarded_connector(Settings(private_hosts=list(private_hosts)), **options)
    async with ClientSession(connector=connector) as session, session.get(url) as response:
        return await response.text()


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]"])
async def test_loopback_is_refused_before_anything_is_sent(site, host):
    url = f"http://{host}:{site.port}/"
    with pytest.raises(EgressError, match="DESKLINE_PRIVATE_HOSTS"):
        await get(url)
    with pytest.raises(EgressError, match="DESKLINE_PRIVATE_HOSTS"):
        await require_public(url, Settings())
    assert site.paths == []


async def test_loopback_is_reached_when_listed_or_allowed(site):
    url = str(site.make_url("/"))
    assert await get(url, ["127.0.0.0/8"]) == await get(url, allow_loopback=True) == "here"
    await require_public(url, Settings(), allow_loopback=True)


async def test_a_redirect_is_checked_again(site):
    with pytest.raises(EgressError, match=r"127\.0\.0\.1 is not a public address"):
        await get(f"http://localhost:{site.port}/away", ["localhost"])
    assert site.paths == ["/away"]
