"""One conversation: send a message, follow its run, cancel it."""

from collections.abc import Iterator

from deskline.cli.chat.api import Api, PassingError, Retries
from deskline.cli.chat.asking import resolve_one
from deskline.contracts.run_events import TERMINAL_TYPES
from deskline.contracts.wire import Json

_CREATE = "mutation($agent: ID) { createConversation(agentId: $agent) { id } }"
_SEND = """mutation($conversation: ID!, $text: String!, $key: String) {
  sendMessage(conversationId: $conversation, text: $text, idempotencyKey: $key) { runId }
}"""
_CANCEL = "mutation($run: ID!) { cancelRun(runId: $run) { id } }"
_EVENTS = """subscription($run: ID!, $conversation: ID!, $after: Int) {
  runEvents(runId: $run, conversationId: $conversation, after: $after) { type sequence payload }
}"""


class Conversation:
    def __init__(self, api: Api, agent: str | None) -> None:
        self._api = api
        self._id = api.call(_CREATE, agent=agent)["createConversation"]["id"]

    def send(self, text: str, key: str) -> str:
        """The id of the run that answers. The same `key` always gives the same run."""
        data = self._api.call_until_answered(_SEND, conversation=self._id, text=text, key=key)
        return str(data["sendMessage"]["runId"])

    def cancel(self, run: str) -> None:
        self._api.call_until_answered(_CANCEL, run=run)

    def ask_the_person(self, run: str) -> None:
        resolve_one(self._api, run)

    def events(self, run: str) -> Iterator[Json]:
        """Each event once, to the run's end, however often the connection drops."""
        after, retries = 0, Retries()
        while True:
            try:
                for data in self._api.subscribe(
                    _EVENTS, run=run, conversation=self._id, after=after
                ):
                    event = data["runEvents"]
                    after = event["sequence"]
                    retries.succeeded()
                    yield event
                    if event["type"] in TERMINAL_TYPES:
                        return
                raise PassingError("The connection keeps closing before the reply ends.")
            except PassingError as error:
                retries.pause_after(error)
