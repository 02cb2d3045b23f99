"""Runs a command, and kills it with all that it started when the worker is gone.

A script with no imports of ours, since it stays for as long as the server does. It leads a
process group of its own. Arguments: the worker's pid, then the command.
"""

import os
import signal
import subprocess
import sys
import time


def main(worker: int, command: list[str]) -> None:
    try:
        server = subprocess.Popen(command)
    except OSError as error:
        sys.exit(f"Cannot run {command[0]}: {error.strerror}.")
    os.close(0)
    os.close(1)  # so that the worker sees the server's output end
    while server.poll() is None and os.getppid() == worker:
        time.sleep(0.5)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
