import asyncio
import shutil
import signal

import pytest

from tests.support.model import Gate, finish, say
from tests.support.stack import WORKER_APART
from tests.support.tools import (
    MODULE,
    WORKING_ANSWER,
    Effects,
    calling,
    decide,
    parked,
    pending_approval,
    result_codes,
    seeing,
    set_policy,
    tool_messages,
    with_tools,
)
from tests.support.waiting import eventually


@pytest.fixture
async def fragile(new_stack):
    """An installation whose worker is a process of its own, and someone who is never asked."""
    stack = await new_stack(layout=WORKER_APART, configs=[with_tools()], lease_seconds=2)
    person = stack.person()
    await set_policy(stack, person, "full")
    return stack, person


async def test_a_worker_killed_before_during_or_after_a_tool_repeats_no_effect(
    fragile, model, tmp_path
):
    stack, person = fragile
    names = "before", "during", "after", "reading", "idempotent"
    effects = {name: Effects(tmp_path / name) for name in names}
    early, late = Gate(), Gate()

    def call(name, tool="pay"):
        return calling((tool, effects[name].arguments))

    plans = {
        "before": model.plan([early], call("before"), WORKING_ANSWER),
        "during": model.plan(call("during"), WORKING_ANSWER),
        "after": model.plan(call("after"), [say("Half"), late], WORKING_ANSWER),
        "reading": model.plan(call("reading", "look"), WORKING_ANSWER),
        "idempotent": model.plan(call("idempotent", "upsert"), WORKING_ANSWER),
    }
    held = [effects[name] for name in ("during", "reading", "idempotent")]
    for each in held:
        each.hold()
    turns = {name: await person.start(plan.prompt) for name, plan in plans.items()}
    await asyncio.gather(early.reached.wait(), late.reached.wait(), *(e.happened() for e in held))

    await stack.process("runs").kill()
    for each in held:
        each.release()
    await stack.process("runs").start()

    seen = {name: await person.follow_through_faults(turn) for name, turn in turns.items()}
    assert {name: (len(effects[name].lines), result_codes(seen[name])) for name in names} == {
        "before": (1, [None]),
        "during": (1, ["outcome_unknown"]),
        "after": (1, [None]),
        "reading": (2, [None]),
        "idempotent": (2, [None]),
    }
    assert tool_messages(plans["after"].requests[-1]) == ["Paid 100."]
    for name, turn in turns.items():
        assert (seen[name].types[-1], seen[name].text) == ("run.completed", "Done.")
        await person.assert_kept(turn, seen[name])


async def test_a_tool_that_outlasts_the_lease_is_not_started_again(fragile, model, effects):
    stack, person = fragile
    await stack.serve("runs")
    effects.hold()
    turn = await person.start(
        model.plan(calling(("look", effects.arguments)), WORKING_ANSWER).prompt
    )
    await effects.happened()

    async def two_leases_have_passed():
        query = "SELECT 1 FROM runs.steps WHERE updated_at < now() - interval '4 s'"
        return await stack.sql(query)

    await eventually(two_leases_have_passed)
    effects.release()
    transcript = await person.follow(turn)
    assert (len(effects.lines), result_codes(transcript)) == (1, [None])
    assert "message.reset" not in transcript.types


async def test_a_frozen_worker_that_wakes_starts_no_tool_and_changes_nothing(
    fragile, model, effects
):
    stack, person = fragile
    gate, frozen = Gate(), stack.process("runs")
    stale = [say("Stale"), gate, *calling(("pay", {**effects.arguments, "cents": 1}))]
    plan = model.plan(stale, calling(("pay", effects.arguments)), [say("Fresh"), *finish()])
    turn = await person.start(plan.prompt)
    transcript = await person.follow(turn, until=seeing("part.added"))
    await stack.serve("runs")

    frozen.send_signal(signal.SIGSTOP)
    gate.open()  # its tool call is now waiting in the frozen worker's socket
    await person.follow_through_faults(turn, transcript)
    frozen.send_signal(signal.SIGCONT)
    await eventually(lambda: "lost the claim" in frozen.log.read_text())

    assert (effects.lines, transcript.text) == (["paid 100"], "Fresh")
    await person.assert_kept(turn, transcript)
    assert (await person.metered(3))["estimatedEventCount"] == 1


async def test_parked_runs_survive_a_restart_of_everything_and_notice_a_changed_tool(
    new_stack, breakable_postgres, model, tmp_path
):
    module = shutil.copy(MODULE, tmp_path / "tools.py")
    stack = await new_stack(postgres=breakable_postgres, configs=[with_tools(module)])
    person, waiting = stack.person(), {}
    for tool in "pay", "upsert":
        effects = Effects(tmp_path / tool)
        plan = model.plan(calling((tool, effects.arguments)), WORKING_ANSWER)
        turn = await person.start(plan.prompt)
        waiting[tool] = turn, effects, *await parked(person, turn)

    await asyncio.gather(*(process.kill() for process in stack.processes))
    for server in stack.broker, breakable_postgres:
        server.kill()
        await asyncio.to_thread(server.start)
    module.write_text(module.read_text().replace('"Stored."', '"Overwritten."'))
    await asyncio.gather(*(process.start() for process in stack.processes))

    for tool, lines, code in ("pay", ["paid 100"], None), ("upsert", [], "tool_changed"):
        turn, effects, transcript, interaction = waiting[tool]
        assert (await pending_approval(person, turn))["interactionId"] == interaction
        assert await decide(person, interaction)
        await person.follow(turn, transcript)
        assert (effects.lines, result_codes(transcript)) == (lines, [code])
        assert transcript.types[-1] == "run.completed"
        assert "message.reset" not in transcript.types


async def test_a_decision_made_while_no_worker_runs_is_acted_on_later(new_stack, model, effects):
    stack = await new_stack(layout=WORKER_APART, configs=[with_tools()])
    person = stack.person()
    turn = await person.start(
        model.plan(calling(("pay", effects.arguments)), WORKING_ANSWER).prompt
    )
    transcript, interaction = await parked(person, turn)
    assert await stack.process("runs").metric("deskline_runs_active") == 0

    await stack.process("runs").kill()
    assert await decide(person, interaction)
    await stack.process("runs").start()
    await person.follow_through_faults(turn, transcript)
    assert effects.lines == ["paid 100"]
