"""A work folder, and the programs that are installed into it on first use."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tests.load.harness.processes import Command, SetupError

PYTHON = ("python=3.12",)  # Aegra needs 3.12 or later
CONDA_INSTALLER = Path(__file__).with_name("conda_forge.py")


class Home:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.path.mkdir(parents=True, exist_ok=True)
        if self.path.stat().st_uid != os.getuid():
            raise SetupError(f"{self.path} belongs to another user")
        (self.path / "logs").mkdir(exist_ok=True)

    def log(self, name: str) -> Path:
        return self.path / "logs" / f"{name}.log"

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="run-", dir=self.path) as folder:
            Path(folder).chmod(0o711)  # PostgreSQL may run as another user
            yield Path(folder)

    def conda(self, name: str, packages: Sequence[str]) -> Path:
        """The bin folder of an environment from conda-forge."""
        step = [sys.executable, str(CONDA_INSTALLER), str(self.path / name), *packages]
        return self.install(name, [step], receipt=" ".join(packages)) / "bin"

    def venv(self, name: str, packages: Sequence[str]) -> Path:
        """The bin folder of an environment from PyPI."""
        python = os.environ.get("BENCH_PYTHON") or str(self.conda("python", PYTHON) / "python")
        prefix = str(self.path / name)
        create = ["uv", "venv", "--no-project", "--python", python, prefix]
        fill = ["uv", "pip", "install", "--compile-bytecode", "--python", prefix, *packages]
        return self.install(name, [create, fill], receipt=repr([create, fill])) / "bin"

    def install(self, name: str, steps: Sequence[Sequence[str]], receipt: str) -> Path:
        """The folder that the steps make. They run again only when `receipt` changes."""
        folder = self.path / name
        installed = folder / "installed.txt"
        if not installed.exists() or installed.read_text() != receipt:
            for program, *_ in steps:
                if not shutil.which(program):
                    raise SetupError(f"{program} is needed on PATH")
            print(f"installing {folder}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            for step in steps:
                Command(step, self.path, self.log("install")).run()
            installed.write_text(receipt)
        return folder
