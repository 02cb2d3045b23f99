from datetime import UTC, datetime, timedelta
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from deskline.contracts.usage import UsagePeriod
from deskline.usage.reports.spans import floor, spans

periods = st.sampled_from(UsagePeriod)
anytime = st.integers(0, 800 * 86_400).map(
    lambda seconds: datetime(2027, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)
)
moments = anytime | st.builds(floor, periods, anytime)


@given(periods, moments, moments)
def test_spans_cover_a_range_exactly_once_with_whole_periods(period, one, other):
    start, end = sorted([one, other])
    found, finest_first = list(spans(period, start, end)), [None, *UsagePeriod]

    edges = [start, *(span.end for span in found)]
    assert [(span.start, span.end) for span in found] == list(pairwise(edges))
    assert edges[-1] == end
    assert len(found) <= 7
    for span in found:
        assert span.start < span.end
        assert finest_first.index(span.period) <= finest_first.index(period)
        if span.period:
            assert [floor(span.period, edge) for edge in span[1:]] == [span.start, span.end]
        else:
            assert span.end - span.start < timedelta(hours=2)
