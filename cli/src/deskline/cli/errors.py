"""The one kind of failure that the command reports as a plain message."""


class CommandError(Exception):
    """The command cannot go on. The message tells the person what to change."""
