"""Whether answers fit their questions."""

from collections.abc import Sequence
from typing import Any

from deskline.contracts.errors import invalid_input
from deskline.contracts.interactions import Question


def checked(questions: Sequence[Question], answers: Any) -> dict[str, str | list[str]]:
    """The answers as the model gets them: a list where several are allowed, and else a string."""
    if not isinstance(answers, dict):
        raise invalid_input("`answers` must be an object with an answer under each question's key.")
    for unknown in answers.keys() - {question.key for question in questions}:
        raise invalid_input(f"No question has the key {unknown[:100]!r}.")
    return {question.key: _checked(question, answers.get(question.key)) for question in questions}


def _checked(question: Question, answer: Any) -> str | list[str]:
    key, chosen = question.key, answer if isinstance(answer, list) else [answer]
    if answer is None or not chosen:
        raise invalid_input(f"The question {key!r} has no answer.")
    if not all(isinstance(choice, str) and choice.strip() for choice in chosen):
        raise invalid_input(f"The answer to {key!r} must be text, or a list of texts.")
    chosen = list(dict.fromkeys(chosen))
    if len(chosen) > 1 and not question.multiple:
        raise invalid_input(f"The question {key!r} takes only one answer.")
    if not question.allow_other and not set(chosen) <= set(question.options):
        raise invalid_input(f"The answer to {key!r} must be among its options.")
    return chosen if question.multiple else str(chosen[0])
