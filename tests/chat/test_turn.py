from tests.support.model import Gate, finish, say
from tests.support.waiting import eventually


async def test_a_message_gets_a_streamed_stored_and_metered_reply(person, model):
    gate = Gate()
    plan = model.plan([say("Hello "), gate, say("there"), *finish(prompt=1000, completion=50)])
    turn = await person.start(plan.prompt)

    transcript = await person.follow(turn, until=lambda so_far: so_far.text == "Hello ")
    assert await person.status(turn) == "RUNNING"
    gate.open()
    await person.follow(turn, transcript)

    assert transcript.types == [
        "run.queued",
        "run.started",
        "part.added",
        "part.delta",
        "usage.updated",
        "run.completed",
    ]
    messages = await person.messages(turn.conversation_id)
    assert [(m["role"], m["text"]) for m in messages] == [
        ("USER", plan.prompt),
        ("ASSISTANT", "Hello there"),
    ]

    async def metered():
        return (await person.usage())["costMicros"] == 1100

    await eventually(metered)


async def test_a_later_turn_shows_the_model_the_earlier_ones(person, model):
    first, second = model.replying("One"), model.replying("Two")
    turn = await person.start(first.prompt)
    await person.follow(await person.send(turn.conversation_id, second.prompt))

    assert second.requests[0]["messages"] == [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": first.prompt},
        {"role": "assistant", "content": "One"},
        {"role": "user", "content": second.prompt},
    ]
