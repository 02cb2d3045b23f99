"""The nursery: forks a process for tools when the worker asks, and ends them all when it dies.

It runs no user's code, so nothing can keep it from noticing. Each process imports its module
after the fork, because connections and threads made at import could not be shared.
"""

import gc
import os
import signal
import socket
import traceback
from contextlib import suppress
from typing import NoReturn

from deskline.runs.tools.python.child.function import warm_up
from deskline.runs.tools.python.child.serving import serve
from deskline.runs.tools.python.messages import NUMBER

_NICENESS = 5


def main() -> None:
    """A number with a channel and an output starts a process. The number alone ends it."""
    worker = socket.socket(fileno=0)
    children: dict[int, int] = {}
    warm_up()
    gc.freeze()  # or each child's collector would copy every page
    # A signal sent to all of a service's processes is the worker's to act on.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    try:
        while True:
            message, descriptors, _, _ = socket.recv_fds(worker, NUMBER.size, 2)
            if not message:
                return
            (number,) = NUMBER.unpack(message)
            if descriptors:
                with suppress(OSError):  # the worker then finds the channel closed
                    children[number] = os.fork() or _become_child(*descriptors)
                for descriptor in descriptors:
                    os.close(descriptor)
            elif number in children:
                _end(children.pop(number))
    finally:
        for pid in children.values():
            _end(pid)


def _become_child(channel: int, output: int) -> NoReturn:
    try:
        os.setsid()
        os.nice(_NICENESS)  # streams come before a busy tool
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(output, 1)
        os.dup2(output, 2)
        serve(channel)
    except Exception:  # noqa: BLE001
        traceback.print_exc()
    finally:
        os._exit(0)


def _end(pid: int) -> None:
    """With all that it started. It is reaped only here, so its pid cannot have been reused."""
    for kill in os.kill, os.killpg:
        with suppress(OSError):
            kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)


if __name__ == "__main__":
    with suppress(ConnectionError):
        main()
