"""How the person can run this command again, for the hints that it prints."""

import os
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

DEFAULT_DATA_DIR = Path(".deskline")


def command_line(*arguments: str, data_dir: Path = DEFAULT_DATA_DIR) -> str:
    folder = [] if data_dir == DEFAULT_DATA_DIR else ["--data-dir", str(data_dir)]
    return shlex.join([*_program(), *arguments, *folder])


def _program() -> list[str]:
    launched = Path(sys.argv[0]).absolute()
    script = (
        launched if launched.name == "deskline" else Path(sysconfig.get_path("scripts"), "deskline")
    )
    if not script.exists():
        return [sys.executable, "-m", "deskline.cli"]
    on_path = shutil.which("deskline")
    # `uv run` and `uvx` put it on a PATH that the person's next terminal will not have.
    if on_path and script.samefile(on_path) and "UV" not in os.environ:
        return ["deskline"]
    here = Path.cwd()
    return [str(script.relative_to(here) if here in script.parent.parents else script)]
