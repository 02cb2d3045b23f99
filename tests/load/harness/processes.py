"""Child processes: start one, wait until it serves, and end its whole tree."""

import ctypes
import http.client
import logging
import os
import pwd
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

READY_TIMEOUT_S = 180  # a first start may download or migrate
STOP_TIMEOUT_S = 10
PR_SET_CHILD_SUBREAPER = 36


class SetupError(Exception):
    """A system could not be installed or started."""


@dataclass(frozen=True)
class Command:
    argv: Sequence[str | Path]
    cwd: Path
    log: Path
    env: Mapping[str, str] | None = None  # None: inherit
    user: pwd.struct_passwd | None = None

    def spawn(self) -> subprocess.Popen[bytes]:
        with self.log.open("ab") as log:
            return subprocess.Popen(
                self.argv,
                cwd=self.cwd,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                user=self.user.pw_uid if self.user else None,
                group=self.user.pw_gid if self.user else None,
                extra_groups=[] if self.user else None,
            )

    def run(self) -> None:
        if self.spawn().wait():
            raise self.failure("failed")

    def failure(self, what: str) -> SetupError:
        tail = "\n".join(self.log.read_text(errors="replace").splitlines()[-10:])
        return SetupError(f"{Path(self.argv[0]).name} {what}. End of {self.log}:\n{tail}")


@dataclass
class Service:
    """A command that keeps running, with everything that it starts."""

    command: Command
    is_ready: Callable[[], bool]
    stop_signal: signal.Signals = signal.SIGTERM
    _process: subprocess.Popen[bytes] | None = None

    def start(self) -> float:
        """Return the seconds from spawn to ready."""
        started = time.monotonic()
        self._process = self.command.spawn()
        while not self.is_ready():
            if self._process.poll() is not None:
                raise self.command.failure(f"exited with {self._process.returncode}")
            if time.monotonic() - started > READY_TIMEOUT_S:
                raise self.command.failure(f"was not ready after {READY_TIMEOUT_S} s")
            time.sleep(0.02)
        return time.monotonic() - started

    def tree(self) -> list[psutil.Process]:
        """By parentage, because PostgreSQL's processes leave the process group."""
        if self._process is None or self._process.poll() is not None:
            return []
        root = psutil.Process(self._process.pid)
        return [root, *root.children(recursive=True)]

    def stop(self) -> None:
        """Ask first, so that PostgreSQL frees its shared memory; then kill what is left."""
        tree = self.tree()
        if self._process and tree:
            self._process.send_signal(self.stop_signal)
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(STOP_TIMEOUT_S)
        kill_trees(tree)
        self._process = None

    def kill(self) -> None:
        kill_trees(self.tree())
        self._process = None


def kill_trees(roots: Sequence[psutil.Process]) -> None:
    """Freeze each process before listing its children, so none escapes; then SIGKILL them all."""
    frozen: list[psutil.Process] = []
    pending = list(roots)
    while pending:
        process = pending.pop(0)
        if process not in frozen:
            with suppress(psutil.NoSuchProcess):
                process.suspend()
                frozen.append(process)
                pending += process.children()
    for process in frozen:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(frozen, timeout=STOP_TIMEOUT_S)


def adopt_orphans() -> None:
    """Keep orphaned descendants as children, to be ended and reaped here.

    A killed PostgreSQL that nobody reaps still holds its lock file, which would block a restart.
    """
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def unwind_on_signals() -> None:
    """Exit through every cleanup, without asyncio's reports of the tasks that this interrupts."""

    def unwind(signal_number: int, frame: object) -> None:
        logging.disable()
        sys.exit(128 + signal_number)

    for ending in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(ending, unwind)


def kill_children() -> None:
    kill_trees(psutil.Process(os.getpid()).children())


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def accepts(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=2):
        return True
    return False


def answers_200(port: int, path: str) -> bool:
    with (
        suppress(OSError, http.client.HTTPException),
        closing(http.client.HTTPConnection("127.0.0.1", port, timeout=2)) as connection,
    ):
        connection.request("GET", path)
        return connection.getresponse().status == 200
    return False
