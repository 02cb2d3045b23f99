"""Reads one TOML file as a given type."""

import tomllib
from pathlib import Path
from typing import TypeVar

import charset_normalizer
import msgspec

from deskline.cli.configuration.watching import note
from deskline.cli.configuration.wording import in_toml_words
from deskline.cli.errors import CommandError

T = TypeVar("T")

MAX_BYTES = 4 * 1024 * 1024
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_toml(path: Path, expected: type[T]) -> T:
    try:
        return msgspec.convert(tomllib.loads(read_text(path)), expected)
    except tomllib.TOMLDecodeError as error:
        raise CommandError(f"{path} is not valid TOML: {error}.") from None
    except RecursionError:
        raise CommandError(f"{path} is nested too deeply.") from None
    except msgspec.ValidationError as error:
        raise CommandError(f"{path}: {in_toml_words(error, expected)}.") from None


def read_text(path: Path) -> str:
    note(path)
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:  # ValueError: a NUL in the path
        raise CommandError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None
    if len(content) > MAX_BYTES:
        raise CommandError(f"{path} is too large: the limit is {MAX_BYTES:,} bytes.")
    # The first encoding that fits wins, however odd the text: a short file is thin evidence.
    readings = charset_normalizer.from_bytes(
        content, cp_isolation=_ENCODINGS, preemptive_behaviour=False, threshold=100
    )
    reading = min(readings, key=lambda found: _ENCODINGS.index(found.encoding), default=None)
    if reading is None:
        raise CommandError(f"{path} is not a text file. Save it as UTF-8.")
    return str(reading)
