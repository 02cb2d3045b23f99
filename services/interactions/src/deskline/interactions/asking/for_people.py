"""Seeing what is open, and resolving it."""

from deskline.chassis.limits import check_metadata, check_page
from deskline.contracts.errors import invalid_input, not_found
from deskline.contracts.identity import Principal
from deskline.contracts.interactions import (
    AnswerQuestion,
    DecideApproval,
    Decision,
    ListApprovals,
    ListQuestions,
    PendingApproval,
    PendingQuestion,
    Resolution,
    Ruling,
    Verdict,
)
from deskline.interactions.asking import answers, store
from deskline.interactions.interactions import Interactions


async def questions(
    service: Interactions, caller: Principal, request: ListQuestions
) -> list[PendingQuestion]:
    return await _pending(service, PendingQuestion, caller, request)


async def approvals(
    service: Interactions, caller: Principal, request: ListApprovals
) -> list[PendingApproval]:
    return await _pending(service, PendingApproval, caller, request)


async def _pending(
    service: Interactions,
    kind: type[store.Shown],
    caller: Principal,
    request: ListQuestions | ListApprovals,
) -> list[store.Shown]:
    check_page(service.settings, "first", request.first, request.offset)
    page = request.run_id, request.first, request.offset
    return await store.pending(service.database, kind, caller, *page)


async def answer(service: Interactions, caller: Principal, request: AnswerQuestion) -> Resolution:
    found = await store.resolvable(service.database, caller, request.id)
    if found is None:
        raise not_found("question")
    if not found.is_question:
        raise invalid_input("That is an approval. Use `decideApproval`.")
    if found.questions is None:
        return Resolution(applied=False)
    check_metadata(service.settings, "answers", request.answers)
    ruling = Ruling(Verdict.ANSWERED, answers.checked(found.questions, request.answers))
    applied = await store.resolve(service.database, caller, request.id, ruling)
    service.relay.wake()
    return Resolution(applied)


async def decide(service: Interactions, caller: Principal, request: DecideApproval) -> Resolution:
    found = await store.resolvable(service.database, caller, request.id)
    if found is None:
        raise not_found("approval")
    if found.is_question:
        raise invalid_input("That is a question. Use `answerQuestion`.")
    ruling = Ruling(Verdict.DENIED if request.decision is Decision.DENY else Verdict.APPROVED)
    applied = await store.resolve(service.database, caller, request.id, ruling, request.decision)
    service.relay.wake()
    return Resolution(applied)
