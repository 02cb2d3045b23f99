"""How long a reader waits on a quiet stream before it checks the log for itself."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from deskline.contracts.errors import UnavailableError

CHECK_SECONDS = 3
"""How long a check waits for its answer. Live events wait behind it, and a replica may be hung."""

_SHORTEST = 1.0
_LONGEST = 30.0
_GIVE_UP_SECONDS = 30


class Patience:
    def __init__(self) -> None:
        self.seconds = _SHORTEST
        self._failing_since: float | None = None

    def note_events(self) -> None:
        self.seconds, self._failing_since = _SHORTEST, None

    @contextmanager
    def checking(self) -> Iterator[None]:
        """An outage is ridden out for a while. After that the stream fails with it."""
        self.seconds = min(2 * self.seconds, _LONGEST)
        try:
            yield
            self._failing_since = None
        except UnavailableError:
            now = time.monotonic()
            self.seconds, self._failing_since = _SHORTEST, self._failing_since or now
            if now - self._failing_since > _GIVE_UP_SECONDS:
                raise
