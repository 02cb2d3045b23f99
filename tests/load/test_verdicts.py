"""The benchmark's own verdicts: a fault in a stream must never be reported as exact."""

import pytest

from tests.load.harness.adapter import DurableAdapter, RunError
from tests.load.harness.behaviours import RESUME_TOKENS, hang_up_and_resume
from tests.load.harness.parts import Parts
from tests.load.harness.ratios import ratios
from tests.load.harness.timed import Tally, percentile_ms, turn
from tests.load.harness.tokens import Reply, Rewrite, make_token


def text_of(*indexes):
    return "".join(map(make_token, indexes))


def reply_after(*updates):
    reply = Reply()
    for update in updates:
        reply.feed(update)
    return reply


def test_a_reply_is_exact_wherever_its_text_is_split():
    text = text_of(0, 1, 2)
    assert all(reply_after(text[:cut], text[cut:]).is_exact(3) for cut in range(len(text) + 1))


@pytest.mark.parametrize(
    ("text", "lost", "duplicated"),
    [
        pytest.param(text_of(0, 2), 1, 0, id="lost"),
        pytest.param(text_of(0, 1), 1, 0, id="cut short"),
        pytest.param(text_of(0, 1, 1, 2), 0, 1, id="repeated"),
        pytest.param(text_of(0, 0, 2), 1, 1, id="repeated in place of another"),
        pytest.param(text_of(0, 2, 1), 0, 0, id="reordered"),
        pytest.param(text_of(0, 1, 2) + "w", 0, 0, id="text left over"),
        pytest.param("", 3, 0, id="empty"),
    ],
)
def test_a_faulty_reply_is_not_exact(text, lost, duplicated):
    audit = reply_after(text).audit(3)
    assert (audit["exact"], audit["lost"], audit["duplicated"]) == (False, lost, duplicated)


@pytest.mark.parametrize(("reset", "exact", "withdrawn"), [(True, True, 2), (False, False, 0)])
def test_tokens_may_come_again_only_after_a_reset(reset, exact, withdrawn):
    def added(part_id, text):
        return "part.added", {
            "messageId": "m",
            "part": {"id": part_id, "type": "text", "text": text},
        }

    events = [
        added("a", text_of(0)),
        ("part.delta", {"messageId": "m", "partId": "a", "text": text_of(1)}),
        *([("message.reset", {"messageId": "m", "parts": []})] if reset else []),
        added("b", text_of(0, 1, 2)),
    ]
    parts = Parts()
    audit = reply_after(*(parts.apply(*event) for event in events)).audit(3)
    assert (audit["exact"], audit["withdrawn"]) == (exact, withdrawn)


def test_a_rewrite_that_drops_a_token_is_not_exact():
    first, second, third = map(make_token, range(3))
    assert not reply_after(first + second, Rewrite(first), third).is_exact(3)


class FaultyServer(DurableAdapter):
    """Sends the tokens of `order`, resumes `slip` tokens from the cursor, and may end badly."""

    status = history = None

    def __init__(self, order=range(RESUME_TOKENS), slip=0, ends_badly=False):
        self.order, self.slip, self.ends_badly = order, slip, ends_badly

    def send(self, run, message):
        return self.stream(run, 0)

    def resume(self, run):
        return self.stream(run, int(run.cursor) + self.slip)

    async def stream(self, run, start):
        for position in range(start, len(self.order)):
            run.cursor = str(position + 1)
            yield make_token(self.order[position])
        if self.ends_badly:
            raise RunError("the stream ended early")


@pytest.mark.parametrize(
    ("server", "verdict"),
    [
        pytest.param(FaultyServer(), (True, 0, 0), id="sound"),
        pytest.param(FaultyServer(slip=1), (False, 1, 0), id="skips a token"),
        pytest.param(FaultyServer(slip=-1), (False, 0, 1), id="repeats a token"),
        pytest.param(FaultyServer(ends_badly=True), (False, 0, 0), id="ends badly"),
    ],
)
async def test_a_resume_passes_only_when_nothing_went_wrong(server, verdict):
    trial = await hang_up_and_resume(server, cut=40, pause=0)
    assert (trial["exact"], trial["lost"], trial["duplicated"]) == verdict


@pytest.mark.parametrize(("order", "completed"), [([0, 1, 2], 1), ([0, 2, 1], 0), ([0, 1], 0)])
async def test_a_timed_turn_with_wrong_text_is_an_error(order, completed):
    tally = Tally()
    await tally.attempt(lambda: turn(FaultyServer(order), tally, tokens=3, rate=0))
    assert (tally.completed, tally.errors.total()) == (completed, 1 - completed)


def test_p99_shows_two_late_tokens_in_a_hundred():
    assert percentile_ms([900_000] * 2 + [1_000] * 98, 0.99) == 900


def report(paced, turn_ms, limit, faulty=()):
    def errors(name):
        return {"wrong text": 1} if name in faulty else {}

    return {
        "paced": {
            str(level): {"cpu_ms_per_1k_tokens": cost, "errors": errors(level)}
            for level, cost in paced.items()
        },
        "short": {"cpu_ms_each": turn_ms, "errors": errors("short")},
        "stream_limit": limit,
        "held_top_level": limit == 200,
    }


def test_each_ratio_is_against_the_durable_peer_that_is_best_at_it():
    reports = {
        "deskline": report({10: 400, 200: 200}, turn_ms=10, limit=200),
        "aegra": report({10: 1800, 20: 1700}, turn_ms=100, limit=10),
        "agno": report({10: 1000, 20: 1300}, turn_ms=120, limit=20),
        "floor": report({10: 5}, turn_ms=1, limit=200),
    }
    assert list(ratios(reports)) == [
        "CPU ms / 1,000 tokens: 0.20x (deskline 200 at 200 streams; agno 1,000 at 10 streams)",
        "CPU ms / short turn: 0.10x (deskline 10; aegra 100)",
        "most streams with p99 < 250 ms: 10.00x (deskline 200, the highest level tried; agno 20)",
    ]


def test_results_with_errors_count_for_a_peer_but_not_for_deskline():
    reports = {
        "deskline": report({10: 400, 20: 100}, turn_ms=10, limit=10, faulty=(20, "short")),
        "aegra": report({10: 800}, turn_ms=100, limit=0, faulty=(10, "short")),
    }
    assert list(ratios(reports)) == [
        "CPU ms / 1,000 tokens: 0.50x (deskline 400 at 10 streams; aegra 800 at 10 streams)",
        "most streams with p99 < 250 ms: no ratio (deskline 10; aegra 0)",
    ]


def test_there_is_no_ratio_without_both_sides():
    measured = report({10: 400}, turn_ms=10, limit=10)
    assert not list(ratios({"deskline": measured, "aegra": {"error": "did not start"}}))
    assert not list(ratios({"aegra": measured}))
