"""The `deskline` command."""
