"""Where a model's key comes from, and why a model cannot be called."""

import os
from functools import cache
from importlib.util import find_spec

from deskline.chassis.sealing import UnsealError, unseal
from deskline.chassis.settings import Settings
from deskline.contracts.config import CLOUD_PROVIDERS, PROVIDER_DEFAULTS
from deskline.runs.agents.definitions import ModelDefinition
from deskline.runs.models.protocol import ProviderError

_OPTIONAL_SDKS = {"mistral": "mistralai"}


def missing_credential(settings: Settings, model: ModelDefinition) -> str | None:
    """Why the model cannot be called as it is configured. Nothing is asked of its provider."""
    try:
        api_key(settings, model)
    except ProviderError as error:
        return error.failure.message
    return None


def api_key(settings: Settings, model: ModelDefinition) -> str:
    """Empty for a model that needs none. Raises ProviderError if the model cannot be called."""
    if (sdk := _OPTIONAL_SDKS.get(model.provider)) and not _installed(sdk):
        raise _unusable(model, f"needs `pip install 'pydantic-ai-slim[{model.provider}]'`")
    if model.from_api and model.provider in CLOUD_PROVIDERS:
        # Their SDKs fall back on the machine's own identity.
        raise _unusable(model, f"is on {model.provider}, which only a configuration file can name")
    key = _find_key(settings, model)
    if not (key.isascii() and key.isprintable()):
        raise _unusable(model, "has a key with a line break or a character outside ASCII")
    return key


def _find_key(settings: Settings, model: ModelDefinition) -> str:
    if model.sealed_key:
        try:
            return unseal(settings, model.sealed_key).strip()
        except UnsealError as error:
            raise ProviderError(error.failure.message, retryable=False, billable=False) from None
    if model.from_api:
        usual_url, usual_key = PROVIDER_DEFAULTS.get(model.provider, (None, None))
        if usual_key and usual_url in (None, model.base_url):
            raise _unusable(model, "needs an API key, which an admin sets with PUT /credential")
        return ""
    if not model.api_key_env:
        return ""
    if key := os.environ.get(model.api_key_env, "").strip():
        return key
    raise _unusable(model, f"needs the variable {model.api_key_env}, which is unset")


@cache
def _installed(package: str) -> bool:
    return find_spec(package) is not None


def _unusable(model: ModelDefinition, reason: str) -> ProviderError:
    return ProviderError(f"The model {model.id!r} {reason}.", retryable=False, billable=False)
