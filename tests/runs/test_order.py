import asyncio

from tests.support.client import showing
from tests.support.model import Gate, finish, paced, say
from tests.support.stack import BACKEND
from tests.support.waiting import eventually


async def test_queued_runs_wait_and_each_sees_the_replies_before_it(person, model):
    gate, plans = Gate(), [model.replying(f"Reply {number}") for number in (1, 2, 3)]
    first = await person.start(model.plan([say("Reply 0"), gate, *finish()]).prompt)
    queued = [await person.send(first.conversation_id, plan.prompt) for plan in plans]
    await person.follow(first, until=showing("Reply 0"))

    assert [await person.status(turn) for turn in queued] == ["QUEUED"] * 3
    gate.open()
    await person.follow(queued[-1])

    for count, plan in enumerate(plans, 1):
        replies = [message["content"] for message in plan.requests[0]["messages"][2::2]]
        assert replies == [f"Reply {number}" for number in range(count)]


async def test_sends_through_two_replicas_run_in_order_and_never_overlap(new_stack, model):
    stack = await new_stack(layout=[("gateway", *BACKEND)] * 2)
    tabs = [stack.person("acme", name="ann", gateway=replica) for replica in stack.processes]
    conversation = await tabs[0].create()
    plans = [model.plan([*paced(f"#{number}"), *finish()]) for number in range(16)]

    sends = (tabs[number % 2].send(conversation, plan.prompt) for number, plan in enumerate(plans))
    for turn in await asyncio.gather(*sends):
        assert (await tabs[1].follow(turn)).types[-1] == "run.completed"

    history = [message["text"] for message in await tabs[0].messages(conversation)]
    assert len(history) == 32
    for plan in plans:
        (request,) = plan.requests
        shown = [message["content"] for message in request["messages"][1:]]
        assert shown == history[: history.index(plan.prompt) + 1]


async def test_a_full_worker_starts_the_next_run_when_it_has_room(new_stack, model):
    person, gate = (await new_stack(max_worker_runs=1)).person(), Gate()
    await person.start(model.plan([gate, *finish()]).prompt)
    await gate.reached.wait()
    waiting = await person.start("Hello")

    assert await person.status(waiting) == "QUEUED"
    gate.open()
    assert (await person.follow(waiting)).text == "OK"


async def test_a_turn_is_answered_when_chat_dies_before_handing_it_over(new_stack, model):
    stack = await new_stack(layout=[("gateway", "company", "usage"), ("chat",)])
    person, plans = stack.person(), [model.replying("One"), model.replying("Two")]
    conversation, sends = await person.create(), []

    async def texts():
        return [message["text"] for message in await person.messages(conversation)]

    async def stored(text):
        query = "SELECT FROM chat.messages WHERE parts -> 0 ->> 'text' = $1"
        return await stack.sql(query, text)

    for plan in plans:
        send = person.send(conversation, plan.prompt, idempotencyKey=plan.prompt)
        sends.append(asyncio.create_task(send))
        await eventually(lambda plan=plan: stored(plan.prompt))
    await stack.process("chat").kill()
    for send in sends:
        send.cancel()
    await asyncio.gather(*sends, return_exceptions=True)
    await asyncio.gather(stack.process("chat").start(), stack.serve("runs"))

    await eventually(lambda: stored("Two"))
    await person.send(conversation, plans[0].prompt, idempotencyKey=plans[0].prompt)
    assert await texts() == [plans[0].prompt, "One", plans[1].prompt, "Two"]
    assert [len(plan.requests) for plan in plans] == [1, 1]
