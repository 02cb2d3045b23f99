"""A range of time as whole rollup periods, and slivers at its ends that only the ledger has."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from deskline.contracts.usage import UsagePeriod

_FINER = {
    UsagePeriod.MONTH: UsagePeriod.DAY,
    UsagePeriod.DAY: UsagePeriod.HOUR,
    UsagePeriod.HOUR: None,
}
_LONGEST = {
    UsagePeriod.HOUR: timedelta(hours=1),
    UsagePeriod.DAY: timedelta(days=1),
    UsagePeriod.MONTH: timedelta(days=31),
}


class Span(NamedTuple):
    period: UsagePeriod | None
    """None for less than an hour."""
    start: datetime
    end: datetime


def floor(period: UsagePeriod, moment: datetime) -> datetime:
    moment = moment.replace(minute=0, second=0, microsecond=0)
    if period is not UsagePeriod.HOUR:
        moment = moment.replace(hour=0)
    return moment.replace(day=1) if period is UsagePeriod.MONTH else moment


def ceiling(period: UsagePeriod, moment: datetime) -> datetime:
    start = floor(period, moment)
    return start if start == moment else floor(period, start + _LONGEST[period])


def spans(period: UsagePeriod | None, start: datetime, end: datetime) -> Iterator[Span]:
    """Cover [start, end), in UTC, exactly once, with periods as long as fit, up to `period`."""
    if start >= end:
        return
    if period is None:
        yield Span(None, start, end)
        return
    first, last = ceiling(period, start), floor(period, end)
    if first >= last:
        yield from spans(_FINER[period], start, end)
        return
    yield from spans(_FINER[period], start, first)
    yield Span(period, first, last)
    yield from spans(_FINER[period], last, end)
