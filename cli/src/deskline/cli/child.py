"""A child process that can be started, awaited, stopped and started again."""

import signal
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import IO

from deskline.cli.errors import CommandError

START_SECONDS = 120
STOP_SECONDS = 15


class Child(ABC):
    name: str
    stop_signal = signal.SIGTERM
    log: Path | None = None
    """Where its output goes. Without one it shares the parent's."""
    _process: subprocess.Popen[bytes] | None = None

    @abstractmethod
    def launch(self) -> None:
        """Start the process, without waiting for it to be ready."""

    @abstractmethod
    def is_ready(self) -> bool: ...

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process and self._process.poll() is None else None

    @property
    def exit_status(self) -> int | None:
        """None until it has ended. Negative when a signal ended it."""
        return self._process.poll() if self._process else None

    def start(self) -> None:
        self.launch()
        wait_until_ready([self])

    def ask_to_stop(self) -> None:
        if self._process:
            self._process.send_signal(self.stop_signal)

    def wait_until_stopped(self) -> None:
        if self._process:
            try:
                self._process.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                self.kill()

    def stop(self) -> None:
        self.ask_to_stop()
        self.wait_until_stopped()

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()

    def failure(self) -> CommandError:
        status = self.exit_status or 0
        if self.log:
            last_lines = self.log.read_text(errors="replace").splitlines()[-8:]
            reason = "\n".join([f"The end of {self.log}:", *last_lines])
        else:
            reason = "Its message is above." if status > 0 else ""
        return CommandError(f"Could not start {self.name} ({ending(status)}). {reason}".strip())

    def _spawn(
        self,
        command: Sequence[str | Path],
        environment: Mapping[str, str] | None = None,
        stdin: IO[bytes] | int = subprocess.DEVNULL,
    ) -> None:
        with self.log.open("ab") if self.log else nullcontext() as output:
            # Its own session keeps the terminal's Ctrl-C from it, so children stop in our order.
            self._process = subprocess.Popen(
                command,
                env=environment,
                stdin=stdin,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )


def ending(status: int) -> str:
    return f"signal {-status}" if status < 0 else f"exit status {status}"


def wait_until_ready(children: Sequence[Child]) -> None:
    deadline = time.monotonic() + START_SECONDS
    waiting = list(children)
    while waiting := [child for child in waiting if not child.is_ready()]:
        for child in children:
            if child.exit_status is not None:
                raise child.failure()
        if time.monotonic() > deadline:
            names = " and ".join(child.name for child in waiting)
            raise CommandError(f"Gave up waiting for {names} after {START_SECONDS} s.")
        time.sleep(0.03)
