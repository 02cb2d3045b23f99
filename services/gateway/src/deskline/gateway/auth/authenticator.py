"""Bearer credentials, checked once and then remembered briefly."""

import math
import time
from collections.abc import MutableMapping
from contextlib import suppress

from cachetools import LRUCache, TTLCache

from deskline.chassis.bus import Bus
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
    def __init__(self, bus: Bus, tokens: Tokens, sightings: Sightings) -> None:
        self._bus = bus
        self._tokens = tokens
        self._sightings = sightings
        self._identities: MutableMapping[str, Identity] = TTLCache(_REMEMBERED, _TOKEN_SECONDS)
        self._keys: MutableMapping[str, Credential] = TTLCache(_REMEMBERED, _KEY_SECONDS)
        self._templates = LRUCache[str, tuple[str | None, float]](_REMEMBERED)

    @classmethod
    async def start(cls, runtime: Runtime) -> "Authenticator":
        authenticator = cls(runtime.bus, Tokens(runtime.settings), Sightings(runtime))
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
        """A company that is already known keeps working while the company service is away."""
        known, now = self._templates.get(company), time.monotonic()
        if known and now < known[1]:
            return known[0]
        if known:  # so that the requests behind this one do not ask as well
            self._templates[company] = known[0], now + _COMPANY_SECONDS
        try:
            template = (await self._bus.call(AdmitCompany(company))).template_id
        except UnavailableError:
            if not known:
                raise
            return known[0]
        self._templates[company] = template, now + _COMPANY_SECONDS
        return template


def _require_unexpired(credential: Credential) -> None:
    if credential.expires_at <= time.time():
        raise unauthorized(f"The {'API key' if credential.key_digest else 'token'} has expired.")
