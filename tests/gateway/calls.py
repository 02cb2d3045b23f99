"""Requests whose HTTP answer matters, and the operations that several test files share."""

import io
import json
import time
from typing import Any, NamedTuple

import jwt

from tests.support.stack import SECRET, unique

CREATE_KEY = """mutation ($name: String! = "ci", $role: AccessRole! = USER, $expiresAt: DateTime) {
  createApiKey(name: $name, role: $role, expiresAt: $expiresAt) { secret apiKey { id hint } } }"""
REVOKE_KEY = "mutation ($id: ID!) { revokeApiKey(id: $id) { revokedAt } }"
TICKET = "mutation ($id: ID!) { createStreamTicket(runId: $id) { ticket expiresAt } }"
RENAME = """mutation ($id: ID!, $title: String!) {
  renameConversation(id: $id, title: $title) { title } }"""
ARCHIVE = """mutation ($id: ID!, $archived: Boolean! = true) {
  archiveConversation(id: $id, archived: $archived) { archived } }"""
CONVERSATION = """query ($id: ID!) {
  conversation(id: $id) { title metadata archived agentId cursor } }"""
CONVERSATIONS = """query ($first: Int, $after: String, $archived: Boolean! = false) {
  conversations(first: $first, after: $after, archived: $archived) {
    nodes { id } pageInfo { hasNextPage endCursor } } }"""


class Answer(NamedTuple):
    status: int
    headers: Any
    text: str

    @property
    def refusal(self):
        """`code: message` of the first error."""
        error = json.loads(self.text)["errors"][0]
        return f"{error['extensions']['code']}: {error['message']}"


async def request(client, method, path, headers=None, **options):
    headers = client.headers if headers is None else headers
    async with client.http.request(method, client.url + path, headers=headers, **options) as answer:
        return Answer(answer.status, answer.headers, await answer.text())


async def post(client, body=b'{"query": "{ __typename }"}', headers=None):
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    return await request(client, "POST", "/graphql", headers, data=io.BytesIO(data))


async def listed(client, **arguments):
    return [node["id"] for node in (await client.ask(CONVERSATIONS, **arguments))["nodes"]]


def token(key=SECRET, algorithm="HS256", without=(), **claims):
    usual = {"sub": "ana", "company": unique("company"), "exp": int(time.time()) + 600}
    claims = {name: value for name, value in (usual | claims).items() if name not in without}
    return jwt.api_jws.encode(json.dumps(claims).encode(), key, algorithm)
