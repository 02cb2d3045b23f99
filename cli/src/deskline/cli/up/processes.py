"""The Python children of `up`."""

import http.client
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import closing

import msgspec

from deskline.cli.child import Child
from deskline.cli.errors import CommandError
from deskline.cli.ports import free_port, reachable
from deskline.cli.services import GATEWAY
from deskline.contracts.config import Configuration


def _python(tag: str, module: str, *arguments: str) -> list[str]:
    # -P: a file in the person's folder must not stand in for a module of the same name.
    return [sys.executable, "-P", f"-X{tag}", "-m", module, *arguments]


class Migration(Child):
    name = "the migration"

    def __init__(
        self, configurations: Sequence[Configuration], tag: str, environment: Mapping[str, str]
    ) -> None:
        self.configurations = configurations
        self._command = _python(tag, "deskline.cli.up.migration")
        self._environment = environment

    def launch(self) -> None:
        with tempfile.TemporaryFile() as stdin:
            stdin.write(msgspec.json.encode(self.configurations))
            stdin.seek(0)
            self._spawn(self._command, self._environment, stdin)

    def is_ready(self) -> bool:
        return self.exit_status == 0

    def run(self) -> None:
        """Waits with no time limit, because a large database can take long."""
        self.launch()
        if self._process and self._process.wait():
            raise CommandError("The database was not migrated. The reason is above.")


class ServiceProcess(Child):
    """One `deskline serve`."""

    def __init__(
        self,
        names: Sequence[str],
        host: str,
        port: int | None,
        tag: str,
        environment: Mapping[str, str],
    ) -> None:
        self.name = names[0] if len(names) == 1 else "services"
        self.ops_port = free_port(host)
        self._probe = (reachable(host), port or self.ops_port)
        options = [f"--host={host}", f"--ops-port={self.ops_port}"]
        if GATEWAY in names:
            options.append(f"--port={port}")
        self._command = _python(tag, "deskline.cli", "serve", *names, *options)
        self._environment = environment

    def launch(self) -> None:
        self._spawn(self._command, self._environment)

    def is_ready(self) -> bool:
        try:
            with closing(http.client.HTTPConnection(*self._probe, timeout=2)) as connection:
                connection.request("GET", "/readyz")
                return connection.getresponse().status == 200
        except (OSError, http.client.HTTPException):
            return False
