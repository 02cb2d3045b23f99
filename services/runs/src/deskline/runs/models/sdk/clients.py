"""A pydantic-ai model for each provider. Each imports its own SDK, and none of them retries."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import httpx2
from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers import Provider

from deskline.chassis.settings import Settings
from deskline.runs.agents.definitions import ModelDefinition
from deskline.runs.models.connections import CONNECT_SECONDS, Connections
from deskline.runs.models.sdk.transport import Transport

_NO_KEY = "none"  # given no key, an SDK would look for one in the environment
_LONGEST_CALL_SECONDS = 3600  # Google passes this on as a deadline; silence is timed by the pool


@dataclass(frozen=True)
class _Target:
    settings: Settings
    model: ModelDefinition
    key: str
    http: httpx2.AsyncClient


def build(settings: Settings, connections: Connections, model: ModelDefinition, key: str) -> Model:
    """Slow, the first time for each provider: call it in a thread."""
    http = httpx2.AsyncClient(
        transport=Transport(connections, key or _NO_KEY),
        timeout=_LONGEST_CALL_SECONDS,
        trust_env=False,
    )
    provider = _PROVIDERS[model.provider](_Target(settings, model, key, http))
    built = infer_model(f"{model.provider}:{model.name}", lambda _: provider)
    _ = built.profile  # which loads the catalog of models
    return built


def _anthropic(target: _Target) -> Provider[Any]:
    from anthropic import AsyncAnthropic
    from pydantic_ai.providers.anthropic import AnthropicProvider

    client = AsyncAnthropic(
        api_key=target.key or _NO_KEY,
        base_url=target.model.base_url,
        http_client=target.http,
        max_retries=0,
    )
    _ = client.beta.messages  # which the SDK would import at the first call, on the event loop
    return AnthropicProvider(anthropic_client=client)


def _azure(target: _Target) -> Provider[Any]:
    from pydantic_ai.providers.azure import AzureProvider

    # The v1 API needs no dated version, and takes the deployment's name as the model.
    url = str(target.model.base_url).rstrip("/")
    provider = AzureProvider(
        azure_endpoint=url if urlsplit(url).path.endswith("/v1") else f"{url}/openai/v1",
        api_key=target.key or _NO_KEY,
        http_client=target.http,
    )
    provider.client.max_retries = 0
    _ = provider.client.chat.completions
    return provider


def _openai_responses(target: _Target) -> Provider[Any]:
    from openai import AsyncOpenAI
    from pydantic_ai.providers.openai import OpenAIProvider

    client = AsyncOpenAI(
        api_key=target.key or _NO_KEY,
        base_url=target.model.base_url,
        http_client=target.http,
        max_retries=0,
    )
    _ = client.responses
    return OpenAIProvider(openai_client=client)


def _google(target: _Target) -> Provider[Any]:
    from pydantic_ai.providers.google import GoogleProvider

    return GoogleProvider(
        api_key=target.key or _NO_KEY, base_url=target.model.base_url, http_client=target.http
    )


def _google_cloud(target: _Target) -> Provider[Any]:
    from pydantic_ai.providers.google_cloud import GoogleCloudProvider

    url = target.model.base_url
    if target.key:
        return GoogleCloudProvider(api_key=target.key, base_url=url, http_client=target.http)
    region = target.model.region or "global"
    return GoogleCloudProvider(location=region, base_url=url, http_client=target.http)


def _mistral(target: _Target) -> Provider[Any]:
    from pydantic_ai.providers.mistral import MistralProvider

    return MistralProvider(
        api_key=target.key or _NO_KEY, base_url=target.model.base_url, http_client=target.http
    )


def _bedrock(target: _Target) -> Provider[Any]:
    import boto3  # type: ignore[import-untyped]
    from botocore import UNSIGNED  # type: ignore[import-untyped]
    from botocore.config import Config  # type: ignore[import-untyped]
    from pydantic_ai.providers.bedrock import BedrockProvider

    config = Config(
        retries={"total_max_attempts": 1},
        connect_timeout=CONNECT_SECONDS,
        read_timeout=target.settings.model_silence_seconds,
        max_pool_connections=target.settings.max_worker_runs,
        signature_version=UNSIGNED if target.key else None,
    )
    session = boto3.Session(region_name=target.model.region)
    client = session.client("bedrock-runtime", endpoint_url=target.model.base_url, config=config)

    def add_key(request: Any, **_: Any) -> None:
        request.headers["Authorization"] = f"Bearer {target.key}"

    if target.key:  # boto3 itself takes a Bedrock API key only from one fixed variable
        client.meta.events.register("before-send", add_key)
    return BedrockProvider(bedrock_client=client)


_PROVIDERS: dict[str, Callable[[_Target], Provider[Any]]] = {
    "anthropic": _anthropic,
    "azure": _azure,
    "bedrock": _bedrock,
    "google": _google,
    "google-cloud": _google_cloud,
    "mistral": _mistral,
    "openai-responses": _openai_responses,
}
