"""What `runs` asks and reports, and the passing of time."""

from deskline.contracts.chat import ConversationDeleted
from deskline.contracts.identity import Principal
from deskline.contracts.interactions import (
    CloseConversation,
    CloseRun,
    ReviewCalls,
    Ruling,
    Supersede,
    Verdict,
)
from deskline.contracts.runs import RunEnded
from deskline.interactions.asking import store
from deskline.interactions.interactions import Interactions
from deskline.interactions.policy import rules
from deskline.interactions.policy import store as policies


async def review(service: Interactions, caller: Principal, request: ReviewCalls) -> list[Ruling]:
    database, asker, calls = service.database, request.asker, request.calls
    stored = await policies.stored(database, asker.company, asker.template)
    policy = rules.in_force(stored.own, stored.template)
    granted = await policies.granted_tools(database, asker)
    verdicts = {c.id: rules.verdict(policy, c, granted=c.tool_name in granted) for c in calls}
    asked = await store.rulings(database, asker.company, [*verdicts])
    if new := [c for c in calls if verdicts[c.id] is Verdict.OPEN and c.id not in asked]:
        await store.open_all(database, asker, new, service.settings.interaction_seconds)
        asked = await store.rulings(database, asker.company, [*verdicts])
    return [_ruling(verdicts[call.id], asked.get(call.id)) for call in calls]


def _ruling(by_policy: Verdict, by_person: Ruling | None) -> Ruling:
    if by_person is None:  # and if it should have been asked, its run or conversation is closed
        return Ruling(Verdict.CANCELLED if by_policy is Verdict.OPEN else by_policy)
    if by_person.verdict is Verdict.APPROVED and by_policy is Verdict.FORBIDDEN:
        return Ruling(Verdict.FORBIDDEN)  # the policy became read-only while the run waited
    return by_person


async def supersede(service: Interactions, caller: Principal, request: Supersede) -> None:
    if await store.supersede(service.database, request):
        service.relay.wake()


async def close_run(service: Interactions, caller: Principal, request: CloseRun) -> None:
    await store.close_run(service.database, request.company, request.run_id)


async def close_conversation(
    service: Interactions, caller: Principal, request: CloseConversation
) -> None:
    await store.close_conversation(service.database, request.company, request.conversation_id)


async def close_ended(service: Interactions, facts: list[RunEnded]) -> None:
    for fact in facts:
        if fact.has_interactions:
            await store.close_run(service.database, fact.company, fact.run_id)


async def close_deleted(service: Interactions, facts: list[ConversationDeleted]) -> None:
    for fact in facts:
        await store.close_conversation(service.database, fact.company, fact.conversation_id)


async def expire(service: Interactions) -> None:
    while await store.expire_some(service.database):
        service.relay.wake()
