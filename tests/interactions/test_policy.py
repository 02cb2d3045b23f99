import pytest

from deskline.contracts.interactions import Policy, ProposedCall
from deskline.contracts.tools import Effect
from deskline.interactions.policy import rules
from tests.support.client import ApiError
from tests.support.tools import (
    WORKING_ANSWER,
    calling,
    decide,
    parked,
    rest,
    result_codes,
    set_policy,
    with_tools,
)

GRANTS = "{ grants { id agentId toolName conversationId } }"


@pytest.mark.parametrize(
    ("mode", "verdicts"),
    [
        ("readonly", "allowed forbidden forbidden forbidden"),
        ("supervised", "allowed open open open"),
        ("auto", "allowed allowed open open"),
        ("full", "allowed allowed allowed allowed"),
    ],
)
def test_each_mode_asks_about_its_effects(mode, verdicts):
    calls = (ProposedCall("id", "tool", effect, "", {}) for effect in Effect)
    assert [rules.verdict(Policy(mode), call, granted=False) for call in calls] == verdicts.split()


async def outcome(person, model, effects, conversation=None, tool="pay"):
    """Whether the call was asked about or simply dealt with."""
    plan = model.plan(calling((tool, effects.arguments)), WORKING_ANSWER)
    turn = await person.send(conversation or await person.create(), plan.prompt)
    seen = await person.follow(
        turn, until=lambda t: {"approval.requested", "run.completed"} & {*t.types}
    )
    return "asked" if "approval.requested" in seen.types else result_codes(seen)[0] or "ran"


async def granted(person, model, effects, decision):
    turn = await person.start(
        model.plan(calling(("pay", effects.arguments)), WORKING_ANSWER).prompt
    )
    transcript, interaction = await parked(person, turn)
    await decide(person, interaction, decision)
    await person.follow(turn, transcript)
    return turn.conversation_id


async def test_allowing_once_grants_nothing(owner, model, effects):
    conversation = await granted(owner, model, effects, "ALLOW_ONCE")
    assert await outcome(owner, model, effects, conversation) == "asked"


async def test_a_conversation_grant_ends_at_its_conversation(owner, model, effects):
    conversation = await granted(owner, model, effects, "ALLOW_CONVERSATION")
    assert await outcome(owner, model, effects, conversation) == "ran"
    assert await outcome(owner, model, effects) == "asked"


async def test_a_lasting_grant_covers_one_person_and_tool_until_revoked(
    tool_stack, owner, model, effects
):
    await granted(owner, model, effects, "ALLOW_ALWAYS")
    colleague = tool_stack.person(owner.company)
    assert await outcome(owner, model, effects) == "ran"
    assert await outcome(owner, model, effects, tool="upsert") == "asked"
    assert await outcome(colleague, model, effects) == "asked"

    (grant,) = await owner.ask(GRANTS)
    assert (grant["agentId"], grant["toolName"], grant["conversationId"]) == ("lead", "pay", None)
    revoke = "mutation ($id: ID!) { revokeGrant(id: $id) }"
    with pytest.raises(ApiError, match="not_found"):
        await colleague.ask(revoke, id=grant["id"])
    assert await owner.ask(revoke, id=grant["id"])
    assert await outcome(owner, model, effects) == "asked"


async def test_always_ask_beats_a_grant_and_every_mode(tool_stack, owner, model, effects):
    await granted(owner, model, effects, "ALLOW_ALWAYS")
    await set_policy(tool_stack, owner, "full", ["pa?", "look"])
    assert await outcome(owner, model, effects) == "asked"
    assert await outcome(owner, model, effects, tool="look") == "asked"
    assert await outcome(owner, model, effects, tool="upsert") == "ran"


async def test_read_only_also_stops_a_call_that_was_already_waiting(
    tool_stack, owner, model, effects
):
    turn = await owner.start(model.plan(calling(("pay", effects.arguments)), WORKING_ANSWER).prompt)
    transcript, interaction = await parked(owner, turn)
    await set_policy(tool_stack, owner, "readonly")
    await decide(owner, interaction)

    assert result_codes(await owner.follow(turn, transcript)) == ["forbidden"]
    assert await outcome(owner, model, effects, tool="note") == "forbidden"
    assert effects.lines == []


async def test_members_read_the_policy_and_admins_change_it(stack, person):
    admin, full = stack.person(person.company, "admin"), {"mode": "full", "alwaysAsk": ["pay"]}
    assert await rest(person, "GET", "/policy") == (200, {"mode": "auto", "alwaysAsk": []})
    assert (await rest(stack.person(person.company, "user"), "GET", "/policy"))[0] == 403
    assert (await rest(person, "PUT", "/policy", full))[0] == 403
    for wrong in {"mode": "yolo"}, {}, {"mode": "full", "always_ask": []}, []:
        status, refusal = await rest(admin, "PUT", "/policy", wrong)
        assert (status, refusal["code"]) == (400, "invalid_input")

    assert await rest(admin, "PUT", "/policy", full) == (200, full)
    assert await rest(person, "GET", "/policy") == (200, full)
    assert (await rest(stack.person(), "GET", "/policy"))[1]["mode"] == "auto"


async def test_a_company_cannot_loosen_its_templates_policy(new_stack):
    policy = '[policy]\nmode = "supervised"\nalways_ask = ["look"]\n'
    stack = await new_stack(configs=[with_tools() + policy])
    admin = stack.person(role="admin")

    assert (await rest(admin, "PUT", "/policy", {"mode": "full"}))[0] == 403
    tighter = await rest(admin, "PUT", "/policy", {"mode": "readonly", "alwaysAsk": ["hang"]})
    assert tighter == (200, {"mode": "readonly", "alwaysAsk": ["look", "hang"]})
    assert (await rest(stack.person("base", "admin"), "PUT", "/policy", {"mode": "full"}))[0] == 403

    operator = stack.person(role="platform")
    url = f"{stack.url}/api/v1/companies/base/policy"
    for caller, status in (admin, 404), (operator, 200):
        async with stack.http.put(url, json={"mode": "full"}, headers=caller.headers) as response:
            assert response.status == status
    assert (await rest(stack.person(), "GET", "/policy"))[1] == {"mode": "full", "alwaysAsk": []}
