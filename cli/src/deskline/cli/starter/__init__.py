"""`deskline init`: the files that a new project starts from."""

from collections.abc import Iterator
from importlib import resources
from pathlib import Path

_FILES = ("deskline.toml", "tools.py")


def write_starter_files() -> Iterator[str]:
    """Writes those that are not there yet, and says what became of each."""
    for name in _FILES:
        content = (resources.files(__name__) / name).read_bytes()
        try:
            with Path(name).open("xb") as file:
                file.write(content)
        except FileExistsError:
            yield f"Kept {name}, which already exists."
        else:
            yield f"Wrote {name}."
