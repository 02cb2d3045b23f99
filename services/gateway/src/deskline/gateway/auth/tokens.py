"""JSON Web Tokens: Deskline's own, and those of the host product's issuer."""

import asyncio
import json
from dataclasses import dataclass
from typing import Any

import jwt

from deskline.chassis.settings import Settings, StartupError
from deskline.contracts.errors import Code, DesklineError, UnavailableError
from deskline.contracts.identity import MAX_ID_LENGTH, RESERVED_PREFIX, Role
from deskline.contracts.text import clean, parse_json

_KEY_SET_SECONDS = 300
_KEY_REFETCH_SECONDS = 1
_PUBLIC_KEY_ALGORITHMS = [
    *(family + size for family in ("RS", "PS", "ES") for size in ("256", "384", "512")),
    "EdDSA",
]
_MOST_POWERFUL_FIRST = [Role.PLATFORM, Role.ADMIN, Role.MEMBER, Role.VIEWER, Role.USER]

Claims = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Identity:
    company: str
    person: str
    name: str | None
    role: Role
    expires_at: float
    claims: Claims


def unauthorized(message: str) -> DesklineError:
    return DesklineError(Code.UNAUTHORIZED, message)


def verified(token: str, key: Any, algorithms: list[str], **expected: str | None) -> Claims:
    """`iat` is not checked: a signer whose clock is a moment ahead would be refused."""
    options: Any = {"require": ["exp"], "verify_iat": False, "verify_sub": False}
    options["verify_aud"] = "audience" in expected
    try:
        claims = jwt.decode(
            token,
            key,
            algorithms,
            options,
            issuer=expected.get("issuer"),
            audience=expected.get("audience"),
        )
        claims["exp"] = float(claims["exp"])
    except jwt.ExpiredSignatureError:
        raise unauthorized("The token has expired.") from None
    except (jwt.PyJWTError, TypeError, OverflowError) as error:
        raise unauthorized(clean(f"The token is not valid: {error}")) from None
    return claims


class Tokens:
    def __init__(self, settings: Settings) -> None:
        self._secret = settings.jwt_secret and settings.jwt_secret.get_secret_value()
        self._issuer = _Issuer(settings) if settings.jwt_issuer else None
        if not self._issuer and (settings.jwt_jwks_url or settings.jwt_issuer_secret):
            raise StartupError("The issuer's keys are set, but DESKLINE_JWT_ISSUER is not.")

    async def identify(self, token: str) -> Identity:
        try:
            issuer = jwt.decode(token, options={"verify_signature": False}).get("iss")
        except jwt.PyJWTError:
            raise unauthorized("The credential is neither a JWT nor an API key.") from None
        if self._issuer and issuer == self._issuer.name:
            return await self._issuer.identify(token)
        if not self._secret:
            raise unauthorized("The token's `iss` is not the configured issuer.")
        claims = verified(token, self._secret, ["HS256"])
        role = claims.get("role", Role.USER)
        if role not in _MOST_POWERFUL_FIRST:
            raise unauthorized(f"The token's `role` is not one of {', '.join(Role)}.")
        return _identity(claims, _id(claims, "company"), "sub", "name", Role(role))


class _Issuer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.name = settings.jwt_issuer
        if not settings.jwt_audience:
            raise StartupError("DESKLINE_JWT_ISSUER needs DESKLINE_JWT_AUDIENCE.")
        if bool(settings.jwt_jwks_url) == bool(settings.jwt_issuer_secret):
            raise StartupError(
                "DESKLINE_JWT_ISSUER needs one of DESKLINE_JWT_JWKS_URL "
                "and DESKLINE_JWT_ISSUER_SECRET."
            )
        if settings.jwt_secret and settings.jwt_secret == settings.jwt_issuer_secret:
            # The host's other tokens would pass as our own, with no audience and no role mapping.
            raise StartupError("DESKLINE_JWT_ISSUER_SECRET must differ from DESKLINE_JWT_SECRET.")
        try:
            self._keys = settings.jwt_jwks_url and jwt.PyJWKClient(
                settings.jwt_jwks_url,
                lifespan=_KEY_SET_SECONDS,
                cooldown_duration=_KEY_REFETCH_SECONDS,
                timeout=5,
            )
        except jwt.PyJWKClientError:
            raise StartupError("DESKLINE_JWT_JWKS_URL must be an http or https URL.") from None

    async def identify(self, token: str) -> Identity:
        settings = self._settings
        key, algorithms = await self._key_for(token)
        claims = verified(token, key, algorithms, issuer=self.name, audience=settings.jwt_audience)
        company = settings.jwt_company or _id(claims, settings.jwt_company_claim)
        role = self._role(_claim(claims, settings.jwt_role_claim))
        return _identity(claims, company, settings.jwt_person_claim, settings.jwt_name_claim, role)

    async def _key_for(self, token: str) -> tuple[Any, list[str]]:
        if not self._keys:
            return self._settings.required("jwt_issuer_secret"), ["HS256"]
        try:
            found = await asyncio.to_thread(self._keys.get_signing_key_from_jwt, token)
        except (jwt.PyJWKClientConnectionError, jwt.PyJWKSetError, OSError, ValueError):
            raise UnavailableError("The issuer's keys cannot be fetched.") from None
        except jwt.PyJWTError:
            raise unauthorized("The issuer has no key with the token's `kid`.") from None
        return found.key, _PUBLIC_KEY_ALGORITHMS

    def _role(self, claimed: Any) -> Role:
        """The host's role names mean nothing here until the operator maps them."""
        names = claimed if isinstance(claimed, list) else [claimed]
        mapped = {self._settings.jwt_roles.get(name) for name in names if isinstance(name, str)}
        return next((role for role in _MOST_POWERFUL_FIRST if role in mapped), Role.USER)


def _identity(
    claims: Claims, company: str, person_claim: str, name_claim: str, role: Role
) -> Identity:
    person, name = _id(claims, person_claim), _claim(claims, name_claim)
    if person.startswith(RESERVED_PREFIX):
        raise unauthorized(f"`{person_claim}` cannot begin with {RESERVED_PREFIX!r}.")
    name = clean(name[:MAX_ID_LENGTH]) if isinstance(name, str) else None
    try:
        return Identity(company, person, name, role, claims["exp"], parse_json(json.dumps(claims)))
    except (ValueError, RecursionError):
        raise unauthorized("The token's claims are not plain JSON.") from None


def _claim(claims: Claims, name: str) -> Any:
    """By its whole name, which may be a URL, or else as a path with dots."""
    if name in claims:
        return claims[name]
    value: Any = claims
    for step in name.split("."):
        value = value.get(step) if isinstance(value, dict) else None
    return value


def _id(claims: Claims, name: str) -> str:
    value = _claim(claims, name)
    if value is None:
        raise unauthorized(f"The token has no `{name}` claim.")
    text = str(value) if type(value) in (str, int) else ""
    # Refused rather than cleaned, since cleaning could turn two people into one.
    if not 0 < len(text) <= MAX_ID_LENGTH or clean(text) != text:
        raise unauthorized(f"The token's `{name}` must be text of 1 to {MAX_ID_LENGTH} characters.")
    return text
