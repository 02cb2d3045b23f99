import asyncio

import pytest

from tests.support.client import ApiError
from tests.support.tools import (
    WORKING_ANSWER,
    answer,
    assert_paired,
    calling,
    decide,
    parked,
    parts_of,
    pending_approval,
    pending_approvals,
    result_codes,
    seeing,
    tool_messages,
    with_tools,
)
from tests.support.waiting import eventually


@pytest.fixture
def paying(model, effects):
    return model.plan(calling(("pay", effects.arguments)), WORKING_ANSWER)


async def test_what_is_shown_for_approval_is_what_runs(owner, model, effects):
    arguments = {**effects.arguments, "api_key": "sk-very-secret"}
    plan = model.plan(calling(("pay", arguments)), WORKING_ANSWER)
    turn = await owner.start(plan.prompt)
    transcript, interaction = await parked(owner, turn)

    pending = await pending_approval(owner, turn)
    assert pending["interactionId"] == interaction
    assert (pending["toolName"], pending["riskCategory"]) == ("pay", "external-write")
    assert pending["input"] == {**arguments, "cents": 100}
    assert "sk-very-secret" not in pending["summary"] + str(transcript.events)
    assert await owner.status(turn) == "WAITING_FOR_APPROVAL"
    assert effects.lines == []

    assert await decide(owner, interaction)
    assert await pending_approval(owner, turn) is None
    await owner.follow(turn, transcript)
    assert effects.lines == ["paid 100"]
    assert [t for t in transcript.types if not t.startswith(("part.", "usage."))] == [
        *("run.queued", "run.started", "approval.requested", "approval.decided"),
        *("tool.started", "tool.completed", "run.completed"),
    ]
    assert parts_of(transcript, "approval")[0]["status"] == "approved"
    assert tool_messages(plan.requests[1]) == ["Paid 100."]
    await owner.assert_kept(turn, transcript)


async def test_one_stream_stays_open_across_the_wait(owner, paying):
    turn = await owner.start(paying.prompt)
    following = asyncio.create_task(owner.follow(turn))
    pending = await eventually(lambda: pending_approval(owner, turn))
    await decide(owner, pending["interactionId"])
    assert (await following).text == "Done."


async def test_a_denied_call_does_not_run_and_the_model_is_told(owner, paying, effects):
    turn = await owner.start(paying.prompt)
    transcript, interaction = await parked(owner, turn)
    assert await decide(owner, interaction, "DENY")
    await owner.follow(turn, transcript)

    assert (effects.lines, result_codes(transcript)) == ([], ["denied"])
    assert "denied" in tool_messages(paying.requests[1])[0]
    assert transcript.types[-1] == "run.completed"


async def test_the_same_approval_many_times_at_once_runs_the_tool_once(owner, paying, effects):
    turn = await owner.start(paying.prompt)
    transcript, interaction = await parked(owner, turn)
    applied = await asyncio.gather(*(decide(owner, interaction) for _ in range(10)))
    await owner.follow(turn, transcript)
    assert (sum(applied), effects.lines) == (1, ["paid 100"])


async def test_an_approval_after_a_cancel_runs_nothing(owner, model, paying, effects):
    turn = await owner.start(paying.prompt)
    transcript, interaction = await parked(owner, turn)
    await owner.cancel(turn)
    await owner.follow(turn, transcript)

    assert await pending_approval(owner, turn) is None
    assert not await decide(owner, interaction)
    assert transcript.types[-1] == "run.cancelled"
    assert parts_of(transcript, "approval")[0]["status"] == "cancelled"
    later = model.replying("Fine.")
    await owner.follow(await owner.send(turn.conversation_id, later.prompt))
    assert_paired(later.requests[0])
    assert (len(tool_messages(later.requests[0])), effects.lines) == (1, [])


async def test_parallel_calls_stay_parked_until_all_are_decided(owner, model, effects):
    calls = (("pay", {**effects.arguments, "cents": cents}) for cents in (1, 2, 3))
    plan = model.plan(calling(*calls), WORKING_ANSWER)
    turn = await owner.start(plan.prompt)
    transcript = await owner.follow(turn, until=seeing("approval.requested", 3))
    first, second, third = (p["interactionId"] for p in await pending_approvals(owner, turn))

    await decide(owner, second)
    await owner.follow(turn, transcript, until=seeing("approval.decided"))
    assert await owner.status(turn) == "WAITING_FOR_APPROVAL"
    assert [p["interactionId"] for p in await pending_approvals(owner)] == [first, third]
    assert (await pending_approval(owner, turn))["interactionId"] == first
    assert effects.lines == []

    await asyncio.gather(decide(owner, third), decide(owner, first, "DENY"))
    await owner.follow(turn, transcript)
    assert sorted(effects.lines) == ["paid 2", "paid 3"]
    assert tool_messages(plan.requests[1])[1:] == ["Paid 2.", "Paid 3."]
    assert_paired(plan.requests[1])


async def test_a_new_message_supersedes_an_open_approval(owner, model, paying, effects):
    turn = await owner.start(paying.prompt)
    transcript, interaction = await parked(owner, turn)
    never_mind = model.replying("All right.")
    second = await owner.send(turn.conversation_id, never_mind.prompt)

    assert await pending_approval(owner, turn) is None
    assert not await decide(owner, interaction)
    assert (await owner.follow(second)).text == "All right."
    await owner.follow(turn, transcript)
    assert (transcript.types[-1], result_codes(transcript)) == ("run.cancelled", ["superseded"])
    assert parts_of(transcript, "approval")[0]["status"] == "superseded"
    assert_paired(never_mind.requests[0])
    assert effects.lines == []


async def test_a_message_straight_after_an_approval_does_not_undo_it(owner, paying, effects):
    turn = await owner.start(paying.prompt)
    _, interaction = await parked(owner, turn)
    await decide(owner, interaction)
    await owner.follow(await owner.send(turn.conversation_id, "And another thing"))
    assert (await owner.status(turn), effects.lines) == ("COMPLETED", ["paid 100"])


async def test_an_unanswered_approval_expires_and_ends_the_run(new_stack, paying, effects):
    person = (await new_stack(configs=[with_tools()], interaction_seconds=0.5)).person()
    turn = await person.start(paying.prompt)
    transcript, interaction = await parked(person, turn)
    await person.follow(turn, transcript)

    assert (transcript.types[-1], result_codes(transcript)) == ("run.cancelled", ["expired"])
    assert not await decide(person, interaction)
    assert effects.lines == []


async def test_only_its_person_or_an_admin_decides(tool_stack, owner, paying, effects):
    turn = await owner.start(paying.prompt)
    transcript, interaction = await parked(owner, turn)
    admin = tool_stack.person(owner.company, "admin")
    strangers = tool_stack.person(owner.company), tool_stack.person(role="admin", name=owner.name)

    for other in *strangers, admin:
        assert await pending_approval(other, turn) is None
        assert await pending_approvals(other) == []
    for stranger in strangers:
        with pytest.raises(ApiError, match="not_found"):
            await decide(stranger, interaction)
    with pytest.raises(ApiError, match="forbidden"):
        await decide(tool_stack.person(owner.company, "viewer", owner.name), interaction)
    with pytest.raises(ApiError, match=r"invalid_input.*decideApproval"):
        await answer(owner, interaction, {})

    assert await decide(admin, interaction)
    await owner.follow(turn, transcript)
    assert effects.lines == ["paid 100"]


async def test_deleting_the_conversation_kills_its_approval(tool_stack, owner, paying, effects):
    turn = await owner.start(paying.prompt)
    _, interaction = await parked(owner, turn)
    await owner.delete(turn.conversation_id)

    assert await pending_approvals(owner) == []
    with pytest.raises(ApiError, match="not_found"):
        await decide(owner, interaction)

    async def erased():
        tables = "interactions.interactions", "runs.steps", "runs.deep_steps", "runs.rounds"
        query = "SELECT 1 FROM {} WHERE run_id = $1"
        return not any([await tool_stack.sql(query.format(t), turn.run_id) for t in tables])

    await eventually(erased)
    assert effects.lines == []
