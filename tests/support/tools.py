"""An agent with tools, and what a frontend does about their questions and approvals."""

import json
from pathlib import Path

from tests.support.model import call_tool, finish, say
from tests.support.stack import TEMPLATE
from tests.support.waiting import eventually

MODULE = Path(__file__).with_name("effect_tools.py")
WORKING_ANSWER = [say("Done."), *finish()]

_APPROVAL = "interactionId runId toolName summary riskCategory input"
_QUESTION = "interactionId questions { key prompt options multiple allowOther }"


def with_tools(module=MODULE, config=TEMPLATE):
    return f"{config}\n[tools]\nmodules = [{json.dumps(str(module))}]\n"


class Effects:
    """The file in which one tool's calls are recorded."""

    def __init__(self, path):
        self._file, self._hold = path, Path(f"{path}.hold")
        self.arguments = {"path": str(path)}

    @property
    def lines(self):
        return self._file.read_text().splitlines() if self._file.exists() else []

    def hold(self):
        self._hold.touch()

    def release(self):
        self._hold.unlink()

    async def happened(self, times=1):
        await eventually(lambda: len(self.lines) == times)


def calling(*calls):
    """One model call that makes these tool calls, each a name and its arguments."""
    chunks = (call_tool(name, arguments, index) for index, (name, arguments) in enumerate(calls))
    return [*chunks, *finish("tool_calls")]


def seeing(event_type, times=1):
    """An `until` for `follow`."""
    return lambda transcript: transcript.types.count(event_type) == times


def parts_of(transcript, kind):
    return [part for part in transcript.parts.values() if part["type"] == kind]


def result_codes(transcript):
    return [part["code"] for part in parts_of(transcript, "tool-result")]


def tool_messages(request):
    return [message["content"] for message in request["messages"] if message["role"] == "tool"]


def assert_paired(request):
    """Providers refuse a prompt in which a call is not followed by its result."""
    owed = []
    for message in request["messages"]:
        if message["role"] == "tool":
            assert message["tool_call_id"] == owed.pop(0)
        else:
            assert not owed
            owed = [call["id"] for call in message.get("tool_calls", ())]
    assert not owed


async def pending_approval(person, turn):
    query = f"query ($id: ID!) {{ pendingApproval(runId: $id) {{ {_APPROVAL} }} }}"
    return await person.ask(query, id=turn.run_id)


async def pending_approvals(person, turn=None):
    query = f"query ($id: ID) {{ pendingApprovals(runId: $id) {{ {_APPROVAL} }} }}"
    return await person.ask(query, id=turn and turn.run_id)


async def pending_question(person, turn):
    query = f"query ($id: ID!) {{ pendingQuestion(runId: $id) {{ {_QUESTION} }} }}"
    return await person.ask(query, id=turn.run_id)


async def decide(person, interaction_id, decision="ALLOW_ONCE"):
    query = """mutation ($id: ID!, $decision: Decision!) {
      decideApproval(interactionId: $id, decision: $decision) { applied } }"""
    return (await person.ask(query, id=interaction_id, decision=decision))["applied"]


async def answer(person, interaction_id, answers):
    query = """mutation ($id: ID!, $answers: JSON!) {
      answerQuestion(interactionId: $id, answers: $answers) { applied } }"""
    return (await person.ask(query, id=interaction_id, answers=answers))["applied"]


async def parked(person, turn, transcript=None, event="approval.requested"):
    """Follows the run to its next request. Returns the transcript and the interaction's id."""
    times = transcript.types.count(event) + 1 if transcript else 1
    transcript = await person.follow(turn, transcript, until=seeing(event, times))
    return transcript, transcript.events[-1]["payload"]["interactionId"]


async def retry(person, turn):
    query = "mutation ($id: ID!) { retryRun(runId: $id) { messageId replyId runId } }"
    sent = await person.ask(query, id=turn.run_id)
    return type(turn)(turn.conversation_id, sent["runId"], sent["messageId"], sent["replyId"])


async def rest(person, method, path, body=None):
    """The status and the JSON of a request under the caller's company."""
    url = f"{person.url}/api/v1/company{path}"
    async with person.http.request(method, url, json=body, headers=person.headers) as response:
        return response.status, await response.json() if response.status != 204 else None


async def set_policy(stack, person, mode, always_ask=()):
    admin = stack.person(person.company, "admin", gateway=person)
    status, _ = await rest(admin, "PUT", "/policy", {"mode": mode, "alwaysAsk": [*always_ask]})
    assert status == 200
