"""Runs the real `deskline` command in a project folder."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

DESKLINE = str(Path(sys.executable).with_name("deskline"))


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return result


def alive(processes):
    found = []
    for process in processes:
        try:
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
        except psutil.NoSuchProcess:
            continue
    return found


class Project:
    def __init__(self, folder):
        self.folder = folder / "my project"
        self.folder.mkdir()
        self.data = self.folder / ".deskline"
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("DESKLINE_")}

    def run(self, *arguments, stdin="", **environment):
        return subprocess.run(
            [DESKLINE, *arguments],
            cwd=self.folder,
            env=self.environment | environment,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=90,
            check=False,
        )

    def refusal(self, *arguments, **options):
        result = self.run(*arguments, **options)
        assert result.returncode in (1, 2), result
        assert "Traceback" not in result.stderr
        return result.stderr

    @contextmanager
    def started(self, *arguments, environment=None, **streams):
        with subprocess.Popen(
            [DESKLINE, *arguments],
            cwd=self.folder,
            env=self.environment | (environment or {}),
            **streams,
        ) as process:
            try:
                yield process
            finally:
                process.terminate()

    @contextmanager
    def up(self, *options, wait=True, environment=None):
        log = self.folder / "up.log"
        with (
            log.open("wb") as output,
            self.started(
                "up", "--port=0", *options, environment=environment, stdout=output, stderr=output
            ) as process,
        ):
            if wait:
                until(lambda: "is ready" in self.log or process.poll() is not None, 100)
                assert process.poll() is None, self.log
            yield process

    @contextmanager
    def chatting(self, message):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with self.started("chat", **pipes) as chat:
            chat.stdin.write(message.encode())
            chat.stdin.close()
            yield chat

    @property
    def log(self):
        return (self.folder / "up.log").read_text()

    @property
    def state(self):
        file = self.data / "state.json"
        return json.loads(file.read_text()) if file.exists() else {"pids": {}}
