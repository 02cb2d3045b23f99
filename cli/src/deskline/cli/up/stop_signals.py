"""Turns the signals that ask for a stop into an orderly unwinding."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class _StopAsked(BaseException):
    pass


@contextmanager
def until_asked_to_stop() -> Iterator[None]:
    """Leaves the block at the first signal. Later ones are ignored, so that clean-up finishes."""
    try:
        with suppress(_StopAsked):
            for number in _SIGNALS:
                under_nohup = number == signal.SIGHUP and signal.getsignal(number) == signal.SIG_IGN
                if not under_nohup:
                    signal.signal(number, _stop)
            yield
    finally:
        _ignore_signals()


def _stop(*_: object) -> None:
    _ignore_signals()
    raise _StopAsked


def _ignore_signals() -> None:
    for number in _SIGNALS:
        signal.signal(number, signal.SIG_IGN)
