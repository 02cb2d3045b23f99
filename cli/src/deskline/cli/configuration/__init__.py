"""Configuration files, from bytes on disk to checked `Configuration`s."""
