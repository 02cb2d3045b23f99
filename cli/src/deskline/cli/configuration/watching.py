"""Which files a configuration was loaded from, and whether they have changed since."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

Stamp = tuple[int, int, int] | None
Stamps = dict[Path, Stamp]

_noted: ContextVar[Stamps | None] = ContextVar("noted", default=None)


def stamp_of(path: Path) -> Stamp:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_ctime_ns, status.st_size, status.st_ino


def note(path: Path) -> None:
    """Call it before reading the file, or on finding it missing."""
    if (noted := _noted.get()) is not None:
        noted.setdefault(path, stamp_of(path))


@contextmanager
def noting_files() -> Iterator[Stamps]:
    noted: Stamps = {}
    earlier = _noted.set(noted)
    try:
        yield noted
    finally:
        _noted.reset(earlier)
