"""Where PostgreSQL's programs are, and how root can run them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import platformdirs

from deskline.cli.errors import CommandError

MAJOR_VERSION = "18"
COMPLETE = ".complete"
"""Written last, so an installation without it was interrupted."""

_NOBODY = 65534


class Account(NamedTuple):
    """Who runs PostgreSQL: the command that goes before it, and who must own its data."""

    wrapper: list[str]
    owner: int


def programs_folder() -> Path:
    """The folder of `postgres` and `initdb`, which are downloaded the first time."""
    prefix = platformdirs.user_cache_path("deskline") / f"postgresql-{MAJOR_VERSION}"
    if not (prefix / COMPLETE).exists():
        print(f"Downloading PostgreSQL {MAJOR_VERSION} into {prefix} (once)...", file=sys.stderr)
        download = subprocess.run(
            [sys.executable, "-P", "-m", "deskline.cli.embedded.postgres_download", prefix],
            capture_output=True,
            check=False,
            errors="replace",
        )
        if not (prefix / COMPLETE).exists():
            raise CommandError(
                f"Could not install PostgreSQL from conda-forge: {download.stderr.strip()}\n"
                "Try again, or set DESKLINE_DATABASE_URL to use a PostgreSQL of your own."
            )
    return prefix / "bin"


def account() -> Account:
    """PostgreSQL refuses root, and plain `nobody` cannot reach into root's home."""
    if os.geteuid() != 0:
        return Account([], os.geteuid())
    in_namespace = ["unshare", "--user", f"--map-user={_NOBODY}", f"--map-group={_NOBODY}"]
    # Containers often forbid user namespaces. There `nobody` is lent root's access to files.
    with_file_access = [
        "setpriv",
        f"--reuid={_NOBODY}",
        f"--regid={_NOBODY}",
        "--clear-groups",
        "--securebits=+no_setuid_fixup",
        "--inh-caps=+dac_override",
        "--ambient-caps=+dac_override",
    ]
    for candidate in Account(in_namespace, 0), Account(with_file_access, _NOBODY):
        if shutil.which(candidate.wrapper[0]):
            trial = subprocess.run([*candidate.wrapper, "true"], capture_output=True, check=False)
            if trial.returncode == 0:
                return candidate
    raise CommandError(
        "PostgreSQL does not run as root, and neither `unshare` nor `setpriv` works here. "
        "Run this as an ordinary user, or set DESKLINE_DATABASE_URL."
    )
