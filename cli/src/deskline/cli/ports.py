"""Finding free ports, and saying why one cannot be had."""

import errno
import ipaddress
import random
import socket

from deskline.cli.errors import CommandError

LOOPBACK = "127.0.0.1"

# Below the range that Linux and macOS give to outgoing connections, so that none of those takes
# a server's port while the server restarts.
CANDIDATES = range(20_000, 32_000)
_handed_out: set[int] = set()


def free_port(host: str = LOOPBACK) -> int:
    for port in random.SystemRandom().sample(CANDIDATES, 200):
        if port not in _handed_out and is_free(host, port):
            _handed_out.add(port)
            return port
    raise CommandError(f"No free port was found on {host}.")


def is_free(host: str, port: int) -> bool:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.socket(family) as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind((host, port))
    except (OSError, TypeError) as error:  # TypeError: a name that cannot be encoded
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            return False
        reason = getattr(error, "strerror", error)
        raise CommandError(f"Cannot listen on {host}, port {port}: {reason}.") from None
    return True


def reachable(host: str) -> str:
    """The address at which this machine reaches a server that listens on `host`."""
    return {"": LOOPBACK, "0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
