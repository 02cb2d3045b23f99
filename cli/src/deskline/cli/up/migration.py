"""The child of `up` that migrates. Its configurations come, already loaded, on standard input."""

import sys

import msgspec

from deskline.cli.errors import CommandError
from deskline.cli.services import migrate
from deskline.contracts.config import Configuration

if __name__ == "__main__":
    try:
        migrate(msgspec.json.decode(sys.stdin.buffer.read(), type=list[Configuration]))
    except CommandError as error:
        sys.exit(f"Error: {error}")
