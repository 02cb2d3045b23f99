"""A fresh PostgreSQL and a fresh Redis for a peer."""

import os
import pwd
import signal
import subprocess
from dataclasses import replace
from functools import partial
from pathlib import Path

from tests.load.harness.home import Home
from tests.load.harness.processes import Command, Service, SetupError, accepts

PACKAGES = ("postgresql=18.6", "pgvector=0.8.1", "redis-server=8.8.0")
ENV = {"LANG": "C.UTF-8"}


def postgres(home: Home, folder: Path, port: int) -> Service:
    """Default settings, so fsync and synchronous commit are on."""
    programs = home.conda("stores", PACKAGES)
    data = folder / "postgres"
    data.mkdir(mode=0o700)
    user = pwd.getpwnam("nobody") if os.getuid() == 0 else None  # PostgreSQL refuses root
    if user:
        os.chown(data, user.pw_uid, user.pw_gid)
    create = ["-A", "trust", "-U", "postgres", "-E", "UTF8", "--no-sync"]
    initdb = Command([programs / "initdb", *create, data], data, home.log("postgres"), ENV, user)
    try:
        initdb.run()
    except PermissionError:
        raise SetupError(f"PostgreSQL's user cannot reach {home.path}: set BENCH_HOME") from None

    address = ["-h", "127.0.0.1", "-p", str(port)]

    def is_ready() -> bool:
        return subprocess.call([programs / "pg_isready", "-q", "-U", "postgres", *address]) == 0

    serve = replace(initdb, argv=[programs / "postgres", "-D", data, "-k", "", *address])
    return Service(serve, is_ready, stop_signal=signal.SIGQUIT)


def redis(home: Home, folder: Path, port: int) -> Service:
    """Nothing is written to disk."""
    program = home.conda("stores", PACKAGES) / "redis-server"
    options = ["--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    command = Command([program, *options], folder, home.log("redis"), ENV)
    return Service(command, partial(accepts, port))
