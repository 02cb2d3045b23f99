"""Installs PostgreSQL from conda-forge. Run as a program, so that its memory is given back."""

import asyncio
import shutil
import sys
import tempfile
from pathlib import Path

import rattler
from filelock import FileLock
from rattler import exceptions

from deskline.cli.embedded.postgres_programs import COMPLETE, MAJOR_VERSION

_FAILURES = (
    OSError,
    exceptions.FetchRepoDataError,
    exceptions.GatewayError,
    exceptions.InstallerError,
    exceptions.IoError,
    exceptions.SolverError,
)


async def _install(prefix: Path, downloads: Path) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        [f"postgresql {MAJOR_VERSION}.*", "pgvector"],
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)


def install(prefix: Path) -> None:
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{prefix}.lock"):
        if (prefix / COMPLETE).exists():
            return
        # The prefix is written into the programs, so they cannot be built aside and moved in.
        shutil.rmtree(prefix, ignore_errors=True)
        prefix.mkdir()
        with tempfile.TemporaryDirectory(dir=prefix) as downloads:
            asyncio.run(_install(prefix, Path(downloads)))
        (prefix / COMPLETE).touch()


if __name__ == "__main__":
    try:
        install(Path(sys.argv[1]))
    except _FAILURES as error:
        sys.exit(str(error))
