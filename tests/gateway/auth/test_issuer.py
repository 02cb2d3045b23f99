import time

import jwt
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from tests.gateway.calls import post, token
from tests.support.client import ApiError
from tests.support.stack import unique
from tests.support.waiting import eventually

ISSUER = {"jwt_issuer": "https://login.example/", "jwt_audience": "product"}
MEANT_FOR_US = {"iss": ISSUER["jwt_issuer"], "aud": "product"}
ROLE_CLAIM = "https://product.example/roles"


class Issuer:
    def __init__(self):
        self.published = []
        self.rotate()

    def rotate(self, algorithm="RS256"):
        self.algorithm, self.kid = algorithm, unique("key")
        if algorithm == "RS256":
            self.key = rsa.generate_private_key(65537, 2048)
        else:
            self.key = ec.generate_private_key(ec.SECP256R1())
        public = jwt.get_algorithm_by_name(algorithm).to_jwk(self.key.public_key(), as_dict=True)
        self.published.append({**public, "kid": self.kid, "use": "sig"})

    def token(self, **claims):
        usual = {"uid": unique("person"), "org": {"id": unique("org")}, "exp": time.time() + 600}
        claims = {k: v for k, v in (MEANT_FOR_US | usual | claims).items() if v is not None}
        return jwt.encode(claims, self.key, self.algorithm, {"kid": self.kid})

    async def keys(self, _):
        return web.json_response({"keys": self.published})


@pytest.fixture(scope="module")
async def issuer(stack):
    issuer, app = Issuer(), web.Application()
    app.router.add_get("/keys", issuer.keys)
    async with Server(app) as server:
        gateway = await stack.serve(
            "gateway",
            **ISSUER,
            jwt_jwks_url=server.make_url("/keys"),
            jwt_person_claim="uid",
            jwt_name_claim="profile.name",
            jwt_company_claim="org.id",
            jwt_role_claim=ROLE_CLAIM,
            jwt_roles='{"owners": "admin", "staff": "member", "operators": "platform"}',
        )
        issuer.client = lambda credential: stack.client(credential, gateway)
        yield issuer
        await gateway.stop()


@pytest.mark.parametrize(
    ("claimed", "role"),
    [
        ("staff", "MEMBER"),
        (["other", "staff", "owners", {}], "ADMIN"),
        ("operators", "PLATFORM"),
        (None, "USER"),
        ("platform", "USER"),
        (["admin"], "USER"),
    ],
)
async def test_the_hosts_claims_name_the_person_and_only_a_mapping_gives_a_role(
    stack, issuer, claimed, role
):
    colleague = stack.person()
    claims = {"uid": 17, "org": {"id": colleague.company}, "profile": {"name": "Ana"}}
    client = issuer.client(issuer.token(**claims, role="platform", **{ROLE_CLAIM: claimed}))
    await client.create()

    async def seen():
        company = await colleague.ask("{ company { people { id name role } } }")
        return {"id": "17", "name": "Ana", "role": role} in company["people"]

    await eventually(seen)


@pytest.mark.parametrize(
    "flaw",
    [
        {"iss": "https://other.example/"},
        {"iss": None},
        {"aud": "other"},
        {"aud": None},
        {"exp": 1},
        {"uid": None},
        {"org": "flat"},
    ],
    ids=str,
)
async def test_a_token_that_is_not_meant_for_us_is_refused(issuer, flaw):
    assert (await post(issuer.client(issuer.token(**flaw)))).status == 401


@pytest.mark.parametrize("algorithm", ["RS256", "ES256"])
@pytest.mark.parametrize("known_kid", [True, False])
async def test_a_token_signed_with_another_key_is_refused(issuer, algorithm, known_kid):
    stranger = Issuer()
    stranger.rotate(algorithm)
    stranger.kid = issuer.published[0]["kid"] if known_kid else stranger.kid

    assert (await post(issuer.client(stranger.token()))).status == 401


async def test_our_own_tokens_work_beside_the_issuers_but_cannot_pass_as_them(issuer):
    assert (await post(issuer.client(token()))).status == 200
    posing = token(**MEANT_FOR_US, uid="ana", org={"id": "acme"})
    assert (await post(issuer.client(posing))).status == 401


async def test_a_new_key_is_accepted_with_no_restart(issuer):
    assert (await post(issuer.client(issuer.token()))).status == 200
    issuer.rotate("ES256")

    async def accepted():
        return (await post(issuer.client(issuer.token()))).status == 200

    await eventually(accepted)


async def test_an_issuer_may_sign_with_a_secret_for_one_fixed_company(stack):
    secret, company = "the host's secret, which is long enough", unique("company")
    gateway = await stack.serve(
        "gateway",
        **ISSUER,
        jwt_issuer_secret=secret,
        jwt_company=company,
        jwt_roles='{"staff": "member"}',
        jwt_secret="",
        secret_key="for tickets",
    )
    client = stack.client(token(secret, **MEANT_FOR_US, role="staff"), gateway)

    assert await client.ask("{ company { id } }") == {"id": company}
    with pytest.raises(ApiError, match=r"unauthorized.*`iss`"):
        await stack.client(token(), gateway).create()
    await gateway.stop()
