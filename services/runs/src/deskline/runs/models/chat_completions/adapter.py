"""One call to a server that speaks the protocol."""

import msgspec

from deskline.chassis.settings import KIB, Settings
from deskline.runs.agents.definitions import ModelDefinition
from deskline.runs.models.chat_completions.request import request_body
from deskline.runs.models.chat_completions.stream import StreamReader
from deskline.runs.models.connections import Connections
from deskline.runs.models.credentials import api_key
from deskline.runs.models.failures import CONNECTION_ERRORS, Failures, retry_after
from deskline.runs.models.protocol import Prompt, Response
from deskline.runs.models.replies import Reply, author


class ChatCompletions:
    def __init__(
        self, settings: Settings, connections: Connections, model: ModelDefinition
    ) -> None:
        self._settings = settings
        self._connections = connections
        self._model = model

    async def respond(self, prompt: Prompt, response: Response) -> None:
        model, key = self._model, api_key(self._settings, self._model)
        failures = Failures(model, key)
        url = f"{str(model.base_url).rstrip('/')}/chat/completions"
        headers = {"Content-Type": "application/json", "Accept": "text/event-stream"}
        if key:
            headers["Authorization"] = f"Bearer {key}"
        body = msgspec.json.encode(request_body(model, prompt))
        try:
            async with self._connections.request("POST", url, headers, body) as answer:
                if answer.status != 200:
                    explanation = (await answer.content.read(64 * KIB)).decode(errors="replace")
                    raise failures.refused(
                        answer.status,
                        explanation or str(answer.reason),
                        retry_after=retry_after(answer.headers),
                    )
                reply = Reply(prompt, response, failures)
                await StreamReader(reply, failures, author(model)).read(answer.content)
        except CONNECTION_ERRORS as error:
            raise failures.disconnected(error) from None
