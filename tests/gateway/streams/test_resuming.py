import asyncio
import random

from tests.support.client import CONVERSATION_EVENTS, RUN_EVENTS, Transcript, showing
from tests.support.model import Gate, call_tool, delta, finish, paced, say


async def test_200_hang_ups_under_load_each_resume_to_the_exact_text(stack, model):
    runs, hang_ups_each = 40, 5

    async def read_with_hang_ups(seed):
        chance, person = random.Random(seed), stack.person()
        tokens = [f"{seed}:{number}é🙂 " for number in range(150)]
        text = "".join(tokens)
        cuts = sorted(chance.sample(range(1, len(text)), hang_ups_each))
        # The run cannot end before the last hang-up, however slow the machine is.
        gate = Gate()
        turn = await person.start(model.plan([*paced(tokens, 50), gate, *finish()]).prompt)
        transcript = Transcript()
        for cut in cuts:
            async with person.subscribe(RUN_EVENTS, **turn.where, after=transcript.cursor) as live:
                while len(transcript.text) < cut:
                    transcript.apply(await anext(live))
            assert text.startswith(transcript.text)
        gate.open()
        await person.follow(turn, transcript)
        assert transcript.text == text
        assert "message.reset" not in transcript.types
        await person.assert_kept(turn, transcript)

    await asyncio.gather(*map(read_with_hang_ups, range(runs)))


async def test_a_snapshot_plus_later_events_equals_replay_at_every_cut(person, model):
    gates = []

    def held(*chunks):
        gates.extend(Gate() for _ in chunks)
        return [item for pair in zip(chunks, gates[-len(chunks) :], strict=True) for item in pair]

    first = held(delta(reasoning="Let"), delta(reasoning=" me"), say("One"), say(" two"))
    second = held(say(" three"), say(" four"))
    plan = model.plan([*first, call_tool("nothing"), *finish("tool_calls")], [*second, *finish()])
    turn = await person.start(plan.prompt)

    live, snapshots = Transcript(), [await person.reply(turn)]
    async with person.subscribe(RUN_EVENTS, **turn.where) as events:
        async for event in events:
            live.apply(event)
            snapshots.append(await person.reply(turn))
            assert snapshots[-1]["cursor"] >= live.cursor, "a reload would take back shown text"
            if "text" in event["payload"].get("part", event["payload"]):
                gates.pop(0).open()

    assert live.text == "One two three four"
    cuts = [Transcript(snapshot["parts"], snapshot["cursor"]) for snapshot in snapshots]
    for count in range(len(live.events) + 1):
        cuts.append(Transcript())
        for event in live.events[:count]:
            cuts[-1].apply(event)
    for cut in cuts:
        assert (await person.follow(turn, cut)).parts == live.parts


async def test_a_reload_in_the_middle_of_a_part_shows_each_character_once(person, model):
    gate = Gate()
    turn = await person.start(model.plan([*paced("Half"), gate, *paced(" way"), *finish()]).prompt)
    await person.follow(turn, until=showing("Half"))

    half = await person.reply(turn)
    assert (half["text"], half["complete"]) == ("Half", False)
    gate.open()

    reloaded = await person.follow(turn, Transcript(half["parts"], half["cursor"]))
    assert reloaded.text == "Half way"


async def test_a_run_goes_on_after_its_only_reader_hangs_up(person, model):
    gate = Gate()
    turn = await person.start(model.plan([say("A"), gate, say("B"), *finish()]).prompt)
    await person.follow(turn, until=showing("A"))
    gate.open()

    assert (await person.metered(1))["estimatedEventCount"] == 0
    assert await person.status(turn) == "COMPLETED"
    assert (await person.reply(turn))["text"] == "AB"


async def test_another_tab_sees_the_message_and_then_its_stream(person, model):
    gate, conversation = Gate(), await person.create(title="Shared between tabs")
    plan = model.plan([say("Live"), gate, *finish()])

    async with person.subscribe(CONVERSATION_EVENTS, id=conversation) as other_tab:
        turn = await person.send(conversation, plan.prompt)
        question, reply = (await anext(other_tab))["payload"], (await anext(other_tab))["payload"]
        assert (question["text"], reply["runId"]) == (plan.prompt, turn.run_id)
        await person.follow(turn, Transcript(reply["parts"], reply["cursor"]), showing("Live"))
        gate.open()
        completed = await anext(other_tab)

    assert (completed["type"], completed["payload"]["text"]) == ("message.completed", "Live")


async def test_deltas_name_their_own_message_when_a_second_is_sent_meanwhile(person, model):
    gate = Gate()
    first = await person.start(model.plan([say("A"), gate, say("B"), *finish()]).prompt)
    transcript = await person.follow(first, until=showing("A"))
    second = await person.send(first.conversation_id, model.replying("C").prompt)
    gate.open()

    for turn, read in (first, transcript), (second, None):
        events = (await person.follow(turn, read)).events
        assert {e["payload"].get("messageId") for e in events} == {None, turn.reply_id}
    assert [m["text"] for m in await person.messages(first.conversation_id)][1::2] == ["AB", "C"]
