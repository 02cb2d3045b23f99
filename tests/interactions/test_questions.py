import pytest

from tests.support.client import ApiError
from tests.support.tools import (
    WORKING_ANSWER,
    answer,
    calling,
    decide,
    parked,
    parts_of,
    pending_question,
    result_codes,
    tool_messages,
)

QUESTIONS = [
    {"key": "size", "prompt": "Which size?", "options": ["S", "M"]},
    {"key": "extras", "prompt": "Any extras?", "options": ["bag", "card"], "multiple": True},
    {"key": "name", "prompt": "Your name?"},
]
GOOD = {"size": "M", "extras": ["bag", "card"], "name": "Zoë"}


async def asked(person, model):
    plan = model.plan(calling(("ask_questions", {"questions": QUESTIONS})), WORKING_ANSWER)
    turn = await person.start(plan.prompt)
    return plan, turn, *await parked(person, turn, event="question.requested")


async def test_questions_are_shown_resolved_and_their_answers_reach_the_model(person, model):
    plan, turn, transcript, interaction = await asked(person, model)

    assert await person.status(turn) == "WAITING_FOR_QUESTION"
    assert (await pending_question(person, turn))["questions"] == [
        {**QUESTIONS[0], "multiple": False, "allowOther": False},
        {**QUESTIONS[1], "allowOther": False},
        {**QUESTIONS[2], "options": [], "multiple": False, "allowOther": True},
    ]
    listed = await person.ask("{ pendingQuestions { interactionId runId } }")
    assert listed == [{"interactionId": interaction, "runId": turn.run_id}]

    assert await answer(person, interaction, GOOD)
    assert not await answer(person, interaction, {**GOOD, "size": "S"})
    assert await pending_question(person, turn) is None
    await person.follow(turn, transcript)
    assert tool_messages(plan.requests[1]) == ['{"size":"M","extras":["bag","card"],"name":"Zoë"}']
    assert "question.answered" in transcript.types
    assert parts_of(transcript, "question")[0]["answers"] == GOOD


async def test_an_answer_that_does_not_fit_leaves_the_question_open(stack, person, model):
    _, turn, _, interaction = await asked(person, model)
    for answers, reason in [
        ("M", "must be an object"),
        ({**GOOD, "colour": "red"}, "No question has the key 'colour'"),
        ({"size": "M", "name": "Zoë"}, "'extras' has no answer"),
        ({**GOOD, "size": "XL"}, "among its options"),
        ({**GOOD, "size": ["S", "M"]}, "only one answer"),
        ({**GOOD, "name": 7}, "must be text"),
        ({**GOOD, "name": " "}, "must be text"),
        ({**GOOD, "name": "x" * 70_000}, "DESKLINE_MAX_METADATA_BYTES"),
    ]:
        with pytest.raises(ApiError, match=f"invalid_input.*{reason}"):
            await answer(person, interaction, answers)
    with pytest.raises(ApiError, match=r"invalid_input.*answerQuestion"):
        await decide(person, interaction)
    with pytest.raises(ApiError, match="not_found"):
        await answer(stack.person(person.company, "admin"), interaction, GOOD)

    assert (await pending_question(person, turn))["interactionId"] == interaction
    assert await answer(person, interaction, GOOD)


@pytest.mark.parametrize("questions", [[], [{"key": "a"}], [QUESTIONS[0], QUESTIONS[0]], "Why?"])
async def test_malformed_questions_go_back_to_the_model(person, model, questions):
    plan = model.plan(calling(("ask_questions", {"questions": questions})), WORKING_ANSWER)
    transcript = await person.follow(await person.start(plan.prompt))
    assert (result_codes(transcript), transcript.text) == (["invalid_arguments"], "Done.")
