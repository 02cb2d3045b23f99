"""Install packages from conda-forge into a folder.

A program of its own, so that the solver's threads and memory stay out of the measuring process.
"""

import argparse
import asyncio
from collections.abc import Sequence
from pathlib import Path

import rattler


async def install(prefix: Path, packages: Sequence[str]) -> None:
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], packages, virtual_packages=machine)
    await rattler.install(records, prefix, show_progress=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("packages", nargs="+")
    args = parser.parse_args()
    asyncio.run(install(args.prefix, args.packages))
