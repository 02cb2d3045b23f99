"""A run's approvals and questions, put to the person at the terminal."""

import json
import sys

from deskline.cli.chat.api import Api
from deskline.cli.chat.screen import note
from deskline.cli.errors import CommandError
from deskline.contracts.wire import Json

_PENDING = """query($run: ID!) {
  pendingApproval(runId: $run) { interactionId toolName summary riskCategory input }
  pendingQuestion(runId: $run) {
    interactionId questions { key prompt options multiple allowOther }
  }
}"""
_DECIDE = """mutation($id: ID!, $decision: Decision!) {
  decideApproval(interactionId: $id, decision: $decision) { applied }
}"""
_ANSWER = """mutation($id: ID!, $answers: JSON!) {
  answerQuestion(interactionId: $id, answers: $answers) { applied }
}"""
_DECISIONS = {"y": "ALLOW_ONCE", "c": "ALLOW_CONVERSATION", "a": "ALLOW_ALWAYS", "n": "DENY"}
_WORDS = {"yes": "y", "conversation": "c", "always": "a", "no": "n"}


def resolve_one(api: Api, run: str) -> None:
    """Does nothing if someone else has answered meanwhile."""
    pending = api.call_until_answered(_PENDING, run=run)
    if approval := pending["pendingApproval"]:
        api.call_until_answered(_DECIDE, id=approval["interactionId"], decision=_decide(approval))
    elif asked := pending["pendingQuestion"]:
        answers = {question["key"]: _answer(question) for question in asked["questions"]}
        api.call_until_answered(_ANSWER, id=asked["interactionId"], answers=answers)


def _decide(approval: Json) -> str:
    note(f"[{approval['riskCategory']}] {approval['summary']}")
    note(f"  {approval['toolName']} {json.dumps(approval['input'], ensure_ascii=False)}")
    while True:
        typed = _read("Allow? (y)es, for this (c)onversation, (a)lways, (n)o: ").lower()
        if decision := _DECISIONS.get(_WORDS.get(typed, typed)):
            return decision


def _answer(question: Json) -> list[str]:
    options = {str(number): option for number, option in enumerate(question["options"], 1)}
    note("\n".join([question["prompt"], *(f"  {n}. {option}" for n, option in options.items())]))
    several = question["multiple"]
    while True:
        typed = _read("Your answers, with commas between: " if several else "Your answer: ")
        words = [word.strip() for word in (typed.split(",") if several else [typed])]
        # An option that is itself a number means that option, not the one in that place.
        chosen = [word if word in options.values() else options.get(word, word) for word in words]
        if all(chosen) and (question["allowOther"] or set(chosen) <= set(options.values())):
            return chosen


def _read(prompt: str) -> str:
    print(prompt, end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    if not line:
        raise CommandError("The run is waiting for an answer, and the input has ended.")
    return line.strip()
