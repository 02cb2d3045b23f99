"""What one person may take of one gateway."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from deskline.chassis.settings import Settings
from deskline.contracts.errors import Code, DesklineError
from deskline.contracts.identity import Principal


class Throttle:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._second = 0
        self._requests = Counter[tuple[str, str]]()
        self._streams = Counter[tuple[str, str]]()

    def count_request(self, caller: Principal) -> None:
        if (second := int(time.monotonic())) != self._second:
            self._second = second
            self._requests.clear()
        person = caller.company, caller.person
        self._requests[person] += 1
        if self._requests[person] > self._settings.max_requests_per_second:
            raise self._refusal("requests in a second", "max_requests_per_second")

    @contextmanager
    def open_stream(self, caller: Principal) -> Iterator[None]:
        person = caller.company, caller.person
        if self._streams[person] >= self._settings.max_streams_per_person:
            raise self._refusal("open streams", "max_streams_per_person")
        self._streams[person] += 1
        try:
            yield
        finally:
            self._streams[person] -= 1
            if not self._streams[person]:
                del self._streams[person]

    def _refusal(self, what: str, setting: str) -> DesklineError:
        message = f"Too many {what}; {self._settings.limit(setting)}."
        return DesklineError(Code.RATE_LIMITED, message, retryable=True)
