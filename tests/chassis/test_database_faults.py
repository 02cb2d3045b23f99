import asyncio

import pytest

from tests.support.client import ApiError, Transcript
from tests.support.model import Gate, call_tool, finish, say
from tests.support.waiting import eventually

OUTAGE_SECONDS = 3


async def test_every_accepted_run_finishes_after_the_database_was_away(
    new_stack, breakable_postgres, model
):
    stack = await new_stack(postgres=breakable_postgres, lease_seconds=2)
    await stack.serve("runs")  # it must not take the outage for the other worker's death
    person, outage, back = stack.person(), Gate(), Gate()
    plans = [
        model.plan([say("A"), outage, say("B"), *finish()]),
        model.plan([say("A"), outage, call_tool("nothing"), *finish()], [say("B"), *finish()]),
        model.plan([say("A"), outage, say("B"), back, *finish()]),
    ]
    turns = [await person.start(plan.prompt) for plan in plans]
    queued = await person.send(turns[0].conversation_id, "And then?")
    transcripts = [Transcript() for _ in turns]
    readers = asyncio.gather(*map(person.follow, turns, transcripts))
    await eventually(lambda: all(each.text == "A" for each in transcripts))

    breakable_postgres.kill()
    outage.open()
    await eventually(lambda: transcripts[2].text == "AB")  # tokens need no database
    assert not await stack.ready()
    with pytest.raises(ApiError, match="unavailable") as refusal:
        await person.send(queued.conversation_id, "Refused")
    assert refusal.value.retryable
    await asyncio.sleep(OUTAGE_SECONDS)
    await asyncio.to_thread(breakable_postgres.start)
    await eventually(stack.ready)
    back.open()
    await readers

    for turn, transcript in zip(turns, transcripts, strict=True):
        assert (transcript.text, transcript.types[-1]) == ("AB", "run.completed")
        assert "message.reset" not in transcript.types
        await person.assert_kept(turn, transcript)
    assert (await person.follow(queued)).text == "OK"
    assert len(await person.messages(queued.conversation_id)) == 4
    assert (await person.metered(5))["estimatedEventCount"] == 0
    assert "Traceback" not in stack.logs()
