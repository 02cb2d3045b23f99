import json

import pytest

from deskline.runs.prompting.estimates import clipped
from tests.support.model import Refuse, finish, say
from tests.support.stack import TEMPLATE, open_stack
from tests.support.tools import (
    WORKING_ANSWER,
    assert_paired,
    calling,
    parts_of,
    tool_messages,
    with_tools,
)

WINDOW = 4_000
TOO_LONG = [Refuse(400, "This model's maximum context length is 4096 tokens.")]


@pytest.fixture(scope="module")
async def small(postgres, model, tmp_path_factory):
    config = TEMPLATE.replace('name = "test-model"', f'name = "small"\ncontext_window = {WINDOW}')
    configs = [with_tools(config=config + 'tools = ["report"]\n')]
    async with open_stack(
        postgres, tmp_path_factory.mktemp("stack"), model.url, configs=configs
    ) as s:
        yield s


def size_of(request):
    return len(json.dumps(request["messages"]))


def test_clipping_never_splits_a_character_or_passes_its_size():
    for most in range(15, 60):
        cut = clipped("é你🙂" * 20, most)
        assert len(cut.encode()) <= most
        assert ("é你🙂" * 20).startswith(cut.removesuffix("… [cut short]"))
    assert clipped("é你🙂", 9) == "é你🙂"


async def test_a_long_conversation_stays_within_the_window_visibly_and_metered(small, model):
    person = small.person()
    conversation, sizes, compactions = await person.create(), [], []
    for number in range(40):
        # Padding comes first, so that excerpts for the summary do not name this plan.
        plan = model.replying(f"Reply {number} " + "r" * 300)
        turn = await person.send(conversation, f"{'q' * 300} {plan.prompt}")
        compactions += parts_of(await person.follow(turn), "compaction")
        sizes.append(size_of(plan.requests[0]))

    assert max(sizes) < 4 * WINDOW // 2
    assert 2 <= len(compactions) <= 10
    first, *rest = (message["content"] for message in plan.requests[0]["messages"][1:])
    assert first.startswith("<summary")
    assert compactions[-1]["summary"][:20] in first
    assert any(text.startswith("Reply 38") for text in rest)
    assert len(await person.messages(conversation)) == 50
    await person.metered(40 + len(compactions))


async def test_runs_behind_a_summary_are_not_read_again(small, model):
    person = small.person()
    first = await person.start("x" * 9_000)
    await person.follow(first)
    assert parts_of(
        await person.follow(await person.send(first.conversation_id, "Go on")), "compaction"
    )

    await small.sql(
        "UPDATE runs.rounds SET messages = '\"unreadable\"' WHERE run_id = $1", first.run_id
    )
    last = await person.follow(
        await person.send(first.conversation_id, model.replying("Yes").prompt)
    )
    assert (last.text, parts_of(last, "compaction")) == ("Yes", [])


async def test_a_failed_summary_leaves_excerpts_and_the_run_goes_on(small, model):
    person = small.person()
    earlier = model.plan([say("y" * 9_000), *finish()], [Refuse(400)])
    first = await person.start(f"Remember the number 4711. {earlier.prompt}")
    await person.follow(first)
    plan = model.replying("Yes")
    assert (
        await person.follow(await person.send(first.conversation_id, plan.prompt))
    ).text == "Yes"
    assert len(earlier.requests) == 2
    assert "4711" in plan.requests[0]["messages"][1]["content"]


async def test_an_overflow_shrinks_the_prompt_and_keeps_calls_with_their_results(owner, model):
    conversation = await owner.create()
    for _ in range(6):
        plan = model.plan(calling(("report", {"size": 8_000})), WORKING_ANSWER)
        await owner.follow(await owner.send(conversation, plan.prompt))
    plan = model.plan(TOO_LONG, WORKING_ANSWER)
    transcript = await owner.follow(await owner.send(conversation, plan.prompt))

    refused, accepted = plan.requests
    assert (transcript.text, len(parts_of(transcript, "compaction"))) == ("Done.", 1)
    assert size_of(accepted) < 0.6 * size_of(refused)
    assert 0 < len(tool_messages(accepted)) < 6
    assert_paired(accepted)


async def test_one_huge_tool_result_is_shortened_to_fit(small, model):
    person = small.person()
    plan = model.plan(calling(("report", {"size": 60_000})), WORKING_ANSWER)
    assert (await person.follow(await person.start(plan.prompt))).text == "Done."
    assert size_of(plan.requests[1]) < 4 * WINDOW // 2
    assert_paired(plan.requests[1])


async def test_a_message_that_can_never_fit_fails_by_name_and_the_next_one_works(small, model):
    person, plan = small.person(), model.plan(TOO_LONG)
    turn = await person.start(f"{'x' * 50_000} {plan.prompt}")
    assert (await person.follow(turn)).events[-1]["payload"]["error"]["code"] == "context_overflow"
    assert len(plan.requests) == 1

    later = model.replying("Shorter, thanks.")
    assert (await person.follow(await person.send(turn.conversation_id, later.prompt))).text
    assert size_of(later.requests[0]) < 4 * WINDOW // 2


async def test_a_passing_fault_does_not_spoil_the_summary(small, model):
    person, busy = small.person(), [Refuse(429, headers={"Retry-After": "0"})]
    earlier = model.plan([say("y" * 9_000), *finish()], busy, [say("The gist"), *finish()])
    first = await person.start(earlier.prompt)
    await person.follow(first)
    transcript = await person.follow(await person.send(first.conversation_id, "Go on"))
    assert "run.retry-pending" in transcript.types
    assert parts_of(transcript, "compaction")[0]["summary"] == "The gist"
