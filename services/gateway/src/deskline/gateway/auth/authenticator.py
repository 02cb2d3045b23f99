"""Bearer credentials, checked once and then remembered briefly."""

import math
import time
from collections.abc import MutableMapping
from contextlib import suppress

from cachetools import LRUCache, TTLCache

from deskline.chassis.service import Runtime
from deskline.contracts.company import (
    API_KEY_PREFIX,
    AdmitCompany,
    FindKeyHolder,
    KeyRevoked,
    key_digest,
)
from deskline.contracts.errors import UnavailableError
from deskline.contracts.identity import Principal
from deskline.gateway.auth.credential import Credential
from deskline.gateway.auth.sightings import Sightings
from deskline.gateway.auth.tokens import Identity, Tokens, unauthorized

_REMEMBERED = 20_000
_TOKEN_SECONDS = 60
_KEY_SECONDS = 5
_COMPANY_SECONDS = 10


class Authenticator:
    def __init__(self, runtime: Runtime) -> None:
        self._bus = runtime.bus
        self._tasks = runtime.tasks
        self._tokens = Tokens(runtime.settings)
        self._sightings = Sightings(runtime)
        self._identities: MutableMapping[str, Identity] = TTLCache(_REMEMBERED, _TOKEN_SECONDS)
        self._keys: MutableMapping[str, Credential] = TTLCache(_REMEMBERED, _KEY_SECONDS)
        self._templates = LRUCache[str, tuple[str | None, float]](_REMEMBERED)

    @classmethod
    async def start(cls, runtime: Runtime) -> "Authenticator":
        authenticator = cls(runtime)
        await runtime.bus.listen(KeyRevoked, authenticator._keys.clear)
        return authenticator

    async def authenticate(self, authorization: str | None) -> Credential:
        scheme, _, secret = (authorization or "").partition(" ")
        secret = secret.strip()
        if scheme.lower() != "bearer" or not secret:
            raise unauthorized("Send the header `Authorization: Bearer <token or API key>`.")
        if secret.startswith(API_KEY_PREFIX):
            credential = await self._key_holder(key_digest(secret))
        else:
            credential = await self._token_bearer(secret)
        _require_unexpired(credential)
        return credential

    async def confirm(self, credential: Credential) -> None:
        """For a ticket, and for a stream that stays open: the credential must still be good."""
        _require_unexpired(credential)
        if credential.key_digest:
            with suppress(UnavailableError):
                await self._key_holder(credential.key_digest)

    async def _key_holder(self, digest: str) -> Credential:
        if credential := self._keys.get(digest):
            return credential
        holder = await self._bus.call(FindKeyHolder(digest))
        if holder is None:
            raise unauthorized("The API key is unknown or has been revoked.")
        expires_at = holder.expires_at.timestamp() if holder.expires_at else math.inf
        credential = self._keys[digest] = Credential(holder.principal, expires_at, digest)
        return credential

    async def _token_bearer(self, token: str) -> Credential:
        known = self._identities.get(token)
        identity = known or await self._tokens.identify(token)
        template = await self._template_of(identity.company)
        if not known:
            self._identities[token] = identity
            self._sightings.add(identity)
        principal = Principal(identity.company, identity.person, identity.role, template)
        return Credential(principal, identity.expires_at, claims=identity.claims)

    async def _template_of(self, company: str) -> str | None:
        """A company that is already known never waits for the company service."""
        known = self._templates.get(company)
        if known is None:
            return await self._admit(company)
        template, fresh_until = known
        if time.monotonic() > fresh_until:
            self._remember(company, template)  # so that the next requests do not ask as well
            self._tasks.spawn(self._refresh(company))
        return template

    async def _admit(self, company: str) -> str | None:
        template = (await self._bus.call(AdmitCompany(company))).template_id
        self._remember(company, template)
        return template

    async def _refresh(self, company: str) -> None:
        with suppress(UnavailableError):
            await self._admit(company)

    def _remember(self, company: str, template: str | None) -> None:
        self._templates[company] = template, time.monotonic() + _COMPANY_SECONDS


def _require_unexpired(credential: Credential) -> None:
    if credential.expires_at <= time.time():
        raise unauthorized(f"The {'API key' if credential.key_digest else 'token'} has expired.")
