import random
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta, timezone

import msgspec
import pytest

from deskline.chassis.facts.stream import Entry
from deskline.contracts.usage import ModelCalled
from tests.support.client import ApiError
from tests.support.stack import unique

TOTALS = """{ inputTokens cachedInputTokens outputTokens costMicros
              eventCount estimatedEventCount unpricedEventCount }"""
REPORT = f"""query ($period: UsagePeriod!, $start: DateTime!, $end: DateTime!) {{
  usageReport(period: $period, from: $start, to: $end) {{
    totals {TOTALS} buckets {{ start totals {TOTALS} }} }} }}"""
ALL_TIME = {"start": "0001-01-01T00:00:00+14:00", "end": "9999-12-31T23:59:59-12:00"}
BEGINNING = datetime(2024, 1, 30, tzinfo=UTC)
BUCKET_OF = {"HOUR": "%Y-%m-%dT%H", "DAY": "%Y-%m-%dT00", "MONTH": "%Y-%m-01T00"}


def model_call(dice, client, moment):
    return ModelCalled(
        call_id=unique("call"),
        company=client.company,
        person=client.name,
        agent_id="lead",
        conversation_id="c",
        run_id="r",
        provider="scripted",
        model="m",
        outcome="completed",
        input_tokens=dice.randrange(100, 2**33),
        cached_input_tokens=dice.randrange(100),
        output_tokens=dice.randrange(1000),
        cost_micros=dice.randrange(2**33),
        estimated=dice.random() < 0.2,
        unpriced=dice.random() < 0.2,
        occurred_at=moment,
    )


async def meter(stack, admin, calls):
    """Facts as `runs` publishes them, since no real call can be made at a chosen time."""
    async with stack.nats() as broker:
        for start in range(0, len(calls), 200):
            bundle = [Entry(call, None) for call in calls[start : start + 200]]
            await broker.jetstream().publish(ModelCalled.subject, msgspec.json.encode(bundle))
    await admin.metered(len({call.call_id for call in calls}))


def added_up(calls):
    return {
        "inputTokens": sum(call.input_tokens for call in calls),
        "cachedInputTokens": sum(call.cached_input_tokens for call in calls),
        "outputTokens": sum(call.output_tokens for call in calls),
        "costMicros": sum(call.cost_micros for call in calls),
        "eventCount": len(calls),
        "estimatedEventCount": sum(call.estimated for call in calls),
        "unpricedEventCount": sum(call.unpriced for call in calls),
    }


def expected_report(calls, period):
    buckets = defaultdict(list)
    for call in calls:
        buckets[call.occurred_at.strftime(BUCKET_OF[period]) + ":00:00+00:00"].append(call)
    rows = [{"start": start, "totals": added_up(buckets[start])} for start in sorted(buckets)]
    return {"totals": added_up(calls), "buckets": rows}


async def test_a_person_sees_their_own_usage_and_an_admin_the_companys(stack, person, model):
    colleague, admin = stack.person(person.company), stack.person(person.company, "admin")
    namesake = stack.person(name=person.name, role="admin")
    await person.start(model.replying("A", prompt=1000, cached=900, completion=50).prompt)
    await colleague.start(model.replying("B", prompt=7, completion=1).prompt)
    await admin.metered(2)

    costs = [(await each.usage())["costMicros"] for each in (person, colleague, admin, namesake)]
    assert costs == [100 + 90 + 100, 7 + 2, 299, 0]


async def test_a_report_on_any_range_is_the_sum_of_its_calls_each_counted_once(stack, person):
    dice, admin = random.Random(1), stack.person(person.company, "admin")
    steps = [timedelta(days=1), timedelta(hours=13), timedelta(minutes=17, microseconds=1)]
    moments = [BEGINNING + dice.choice(steps) * dice.randrange(90) for _ in range(300)]
    calls = [model_call(dice, dice.choice([person, admin]), moment) for moment in moments]
    *early, last = calls
    await meter(stack, admin, [*dice.sample(early * 3, 3 * len(early)), last])

    rows = await stack.sql("SELECT call_id FROM usage.ledger WHERE company = $1", admin.company)
    assert Counter(row["call_id"] for row in rows) == Counter(call.call_id for call in calls)
    india = timezone(timedelta(hours=5, minutes=30))
    for _ in range(90):
        start, end = sorted(dice.choices(moments, k=2))
        client, period = dice.choice([person, admin]), dice.choice([*BUCKET_OF])
        inside = [call for call in calls if start <= call.occurred_at < end]
        visible = [call for call in inside if client is admin or call.person == client.name]
        asked = {"start": start.astimezone(india).isoformat(), "end": end.isoformat()}
        assert await client.ask(REPORT, period=period, **asked) == expected_report(visible, period)


async def test_all_time_can_be_asked_for_until_it_has_too_many_buckets(stack):
    dice, admin = random.Random(2), stack.person(role="admin")
    calls = [model_call(dice, admin, BEGINNING + timedelta(hours=n)) for n in range(10_001)]
    await meter(stack, admin, calls)

    assert await admin.ask(REPORT, period="DAY", **ALL_TIME) == expected_report(calls, "DAY")
    with pytest.raises(ApiError, match=r"invalid_input.*10,000 hours"):
        await admin.ask(REPORT, period="HOUR", **ALL_TIME)


@pytest.mark.parametrize(
    ("start", "reason"),
    [
        ("2031-01-01T00:00:00Z", "`from` is after `to`"),
        ("2020-01-01T00:00:00", "`from` has no time zone"),
        ("2020-02-30T00:00:00Z", "DateTime"),
        (1_700_000_000, "DateTime"),
    ],
)
async def test_a_bad_range_is_refused(person, start, reason):
    with pytest.raises(ApiError, match=f"invalid_input.*{reason}"):
        await person.ask(REPORT, period="DAY", start=start, end="2030-01-01T00:00:00Z")
