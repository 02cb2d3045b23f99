"""Finding and ending the processes that outlived a launcher.

A stored pid can come to name a stranger, so none is trusted. Instead every child carries its
folder's tag on its command line, and PostgreSQL's backends repeat it in their titles.
"""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path

import psutil

from deskline.cli.errors import CommandError


def tag_of(folder: Path) -> str:
    """A name that follows the folder when it is moved, and that no copy of it shares."""
    status = folder.stat()
    return f"deskline-{status.st_dev}-{status.st_ino}"


def tagged_processes(folder: Path) -> list[psutil.Process]:
    tag = tag_of(folder)
    arguments = {f"-X{tag}", f"--name={tag}", f"--cluster_name={tag}"}  # Python, NATS, PostgreSQL
    found = []
    for pid in psutil.pids():
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            command = process.cmdline()
            is_backend = " ".join(command[:2]).startswith(f"postgres: {tag}:")
            if pid != os.getpid() and (is_backend or arguments.intersection(command)):
                found.append(process)
    return found


def end_survivors(folder: Path, first: signal.Signals = signal.SIGTERM) -> None:
    """End every process with the folder's tag. The caller must hold the folder."""
    for how, patience in (first, 3), (signal.SIGKILL, 10):
        deadline = time.monotonic() + patience
        signalled: set[psutil.Process] = set()
        while time.monotonic() < deadline:
            for process in set(tagged_processes(folder)) - signalled:
                signalled.add(process)
                with suppress(psutil.Error):
                    process.send_signal(how)  # psutil checks that the pid has not been reused
            if not any(map(_is_alive, signalled)):
                return
            time.sleep(0.02)
    pids = ", ".join(str(process.pid) for process in signalled if _is_alive(process))
    raise CommandError(f"Processes from an earlier run in {folder} would not end: {pids}.")


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
