"""Embedded brokers that are set up to fail in particular ways, for `new_stack(nats=...)`."""

import shutil
import time
from contextlib import ExitStack, contextmanager

from deskline.cli.embedded.nats import Nats
from deskline.cli.ports import free_port


@contextmanager
def embedded(folder, settings=""):
    """`settings` are added to the server's configuration file. Its `store` is a local folder."""
    server = Nats(folder)
    with (folder / "server.conf").open("a") as file:
        file.write(settings)
    try:
        server.start()
        yield server
    finally:
        server.kill()


def dropping_signals(folder):
    return embedded(folder, 'mappings { "deskline.signal.>": "dropped.>" }\n')


class Cluster:
    def __init__(self, nodes):
        self.nodes = nodes
        self.url = ",".join(node.url for node in nodes)

    def named(self, name):
        return next(node for node in self.nodes if f"Name:     {name}\n" in node.log.read_text())


@contextmanager
def cluster(folder):
    addresses = [f"127.0.0.1:{free_port()}" for _ in range(3)]
    routes = [f"nats://{address}" for address in addresses]
    with ExitStack() as running:
        nodes = []
        for number, address in enumerate(addresses):
            home = folder / f"node-{number}"
            home.mkdir()
            if nodes:
                shutil.copy(folder / "node-0" / "token", home)
            settings = f'cluster {{ name: test, listen: "{address}", routes: {routes} }}\n'
            nodes.append(running.enter_context(embedded(home, settings)))
        deadline = time.monotonic() + 60
        while not all("metadata leader" in node.log.read_text() for node in nodes):
            assert time.monotonic() < deadline, "the cluster elected no leader"
            time.sleep(0.05)
        yield Cluster(nodes)
