"""What a tool may change."""

from enum import StrEnum


class Effect(StrEnum):
    READ = "read"
    INTERNAL_WRITE = "internal-write"
    EXTERNAL_WRITE = "external-write"
    DESTRUCTIVE = "destructive"

    @property
    def is_external(self) -> bool:
        return self in (Effect.EXTERNAL_WRITE, Effect.DESTRUCTIVE)
