"""Keys, addresses that came through the API, context windows and scripts."""

import msgspec
import pytest

from deskline.chassis.sealing import UnsealError, seal, unseal
from deskline.contracts.config import PROVIDER_DEFAULTS, ModelConfig
from deskline.runs.agents.definitions import ModelDefinition, model_from
from deskline.runs.models import credentials
from deskline.runs.models.credentials import missing_credential
from deskline.runs.models.limits import DEFAULT_CONTEXT_WINDOW, context_window
from deskline.runs.models.protocol import ToolMessage
from deskline.runs.models.providers import open_providers
from tests.providers.calling import KEY, SETTINGS, call_model, succeed
from tests.providers.wires import Anthropic, Azure, Bedrock, Compatible, Gemini, Responses, Vertex

DEVELOPMENT = SETTINGS.model_copy(update={"development": True})
FOR_ADMINS = pytest.mark.parametrize(
    "wire", [Compatible(), Anthropic(), Gemini(), Azure(), Responses()], ids=lambda w: w.provider
)


def configured(provider, name="some-model", **keys):
    keys = {"id": "main", "provider": provider, "name": name, **keys}
    return model_from(msgspec.convert(keys, ModelConfig))


def test_a_sealed_key_opens_only_unchanged_and_with_the_same_secret(server):
    sealed = seal(SETTINGS, KEY)
    assert KEY not in sealed
    assert unseal(SETTINGS, sealed) == KEY
    with pytest.raises(UnsealError):
        unseal(SETTINGS, sealed[:40] + sealed[40:].swapcase())
    rotated = type(SETTINGS)(secret_key="t" * 32)
    assert "DESKLINE_SECRET_KEY" in missing_credential(rotated, server.model())


def test_what_a_model_lacks_is_named(monkeypatch):
    model = configured("anthropic")
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    assert "ANTHROPIC_API_KEY" in missing_credential(SETTINGS, model)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "two\nlines")
    assert "line break" in missing_credential(SETTINGS, model)
    monkeypatch.setenv("ANTHROPIC_API_KEY", f" {KEY}\n")
    assert missing_credential(SETTINGS, model) is None
    from_api = msgspec.structs.replace(model, from_api=True)
    assert "PUT /credential" in missing_credential(SETTINGS, from_api)
    monkeypatch.setattr(credentials, "_installed", lambda _: False)
    assert "pydantic-ai-slim[mistral]" in missing_credential(SETTINGS, configured("mistral"))


@pytest.mark.parametrize(
    ("provider", "keys", "problem"),
    [
        ("azure", {}, "needs `base_url`"),
        ("bedrock", {}, "needs `region`"),
        ("openai", {"region": "eu"}, "`region` is only for"),
    ],
)
def test_a_model_that_cannot_be_found_is_refused(provider, keys, problem):
    with pytest.raises(msgspec.ValidationError, match=problem):
        configured(provider, **keys)


def test_a_providers_usual_key_goes_to_no_other_address():
    for provider, (usual_url, _) in PROVIDER_DEFAULTS.items():
        if usual_url:
            assert configured(provider, base_url="http://127.0.0.1:1").api_key_env is None


@FOR_ADMINS
async def test_an_admins_model_reaches_loopback_only_in_development(providers, server, wire):
    server.answers = [wire.saying("Hi")]
    model = wire.model(server, from_api=True)
    await succeed(providers, wire.model(server))  # leaves an open connection and a client

    error = (await call_model(providers, model)).error
    assert "not a public address" in str(error)
    assert (error.failure.retryable, error.billable, len(server.requests)) == (False, False, 1)
    async with open_providers(DEVELOPMENT) as lenient:
        await succeed(lenient, model)
    assert {KEY, f"Bearer {KEY}"} & set(server.requests[1].headers.values())


@FOR_ADMINS
async def test_an_admins_model_gets_nothing_from_the_environment(server, wire, monkeypatch):
    keys = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GOOGLE_API_KEY", "OPENAI_API_KEY")
    for variable in *keys, "OPENAI_ORG_ID", "AZURE_OPENAI_API_KEY":
        monkeypatch.setenv(variable, "operators-own")
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Gateway: operators-own")
    server.answers = [wire.saying("Hi")]
    keyless = {} if wire.provider == "azure" else {"sealed_key": None}
    model = wire.model(server, from_api=True, api_key_env="OPENAI_API_KEY", **keyless)
    async with open_providers(DEVELOPMENT) as providers:
        await succeed(providers, model)
    assert "operators-own" not in str(server.requests[0].headers)


@pytest.mark.parametrize("wire", [Bedrock(), Vertex()], ids=lambda wire: wire.provider)
async def test_an_admin_cannot_use_the_machines_cloud_identity(server, wire):
    async with open_providers(DEVELOPMENT) as providers:
        error = (await call_model(providers, wire.model(server, from_api=True))).error
    assert "only a configuration file" in str(error)
    assert not server.requests


def test_a_context_window_is_configured_or_published_or_assumed():
    assert context_window(configured("openai", "gpt-4", context_window=1234)) == 1234
    assert context_window(configured("openai", "gpt-4")) == 8192
    assert context_window(configured("bedrock", Bedrock.name, region="us-east-1")) >= 200_000
    assert context_window(configured("openai", "unheard-of")) == DEFAULT_CONTEXT_WINDOW
    assert context_window(ModelDefinition("main", "ollama", "gpt-4")) == 4096


async def test_a_script_can_fail_at_first_and_quote_a_result(providers):
    error = {"status": 429, "message": "Busy", "attempts": 2, "retry_after": 3}
    reply = {"text": "It is {result}.", "tokens_per_second": 0, "error": error}
    model = configured("scripted", script={"reply": [reply]})
    messages = [ToolMessage("a", "weather", "raining"), ToolMessage("b", "weather", "sunny")]

    for number in 1, 2:
        outcome = await call_model(providers, model, messages, attempt=number)
        assert (outcome.error.failure.retryable, outcome.error.retry_after) == (True, 3)
    assert (await succeed(providers, model, messages, attempt=3)).text == "It is sunny."
