import asyncio
import json

import pytest

from tests.support.model import call_tool, delta, finish, paced, say


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        (["a\0b"], "a\ufffdb"),
        (["a\ud83db", "\ude42c"], "a\ufffdb\ufffdc"),
        (["a\ud83d", "\ude42b"], "a🙂b"),
        (["\ud83d", "\ud83d", "\ude42"], "\ufffd🙂"),
        (["the end\ud83d"], "the end\ufffd"),
        (["\\u0000 \ufeff\uffff"], "\\u0000 \ufeff\uffff"),
    ],
    ids=["nul", "lone", "cut pair", "lone then cut", "lone at the end", "only looks bad"],
)
async def test_unstorable_text_is_cleaned_alike_live_and_stored(person, model, pieces, expected):
    turn = await person.start(model.plan([*paced(pieces), *finish()]).prompt)
    transcript = await person.follow(turn)

    assert transcript.text == expected
    await person.assert_kept(turn, transcript)
    later = model.replying("OK")
    await person.follow(await person.send(turn.conversation_id, later.prompt))
    assert later.requests[0]["messages"][2] == {"role": "assistant", "content": expected}


async def test_reasoning_and_tool_calls_are_cleaned_too(person, model):
    odd_call = call_tool("a\0\ud800", call_id="b\0")
    first = [delta(reasoning_content="c\0"), odd_call, *finish("tool_calls")]
    plan = model.plan(first, [say("Done"), *finish()])
    turn = await person.start(plan.prompt)
    transcript = await person.follow(turn)

    reasoning, call, *_ = transcript.parts.values()
    assert (reasoning["text"], transcript.text) == ("c\ufffd", "Done")
    assert call["toolName"] == "a\ufffd\ufffd"
    assert plan.requests[1]["messages"][-1]["tool_call_id"] == "b\ufffd"
    await person.assert_kept(turn, transcript)


async def test_characters_that_arrive_a_byte_at_a_time_are_intact(person, model):
    async def pause(_):
        await asyncio.sleep(0.002)

    line = f"data: {json.dumps(say('é你🙂'), ensure_ascii=False)}\r\n\r\n".encode()
    trickle = [item for byte in line for item in (bytes([byte]), pause)]
    turn = await person.start(model.plan([*trickle, *finish()]).prompt)
    transcript = await person.follow(turn)

    assert transcript.text == "é你🙂"
    await person.assert_kept(turn, transcript)


@pytest.mark.parametrize("chunks", [1, 2000])
async def test_a_reply_of_several_megabytes_arrives_whole(person, model, chunks):
    pieces = [f"{number}" + '你\x01"🙂' * (300_000 // chunks) for number in range(chunks)]
    turn = await person.start(model.plan([*map(say, pieces), *finish()]).prompt)
    transcript = await person.follow(turn)

    assert transcript.text == "".join(pieces)
    await person.assert_kept(turn, transcript)
