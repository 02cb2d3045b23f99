"""How much a model can read."""

from functools import lru_cache

from deskline.runs.agents.definitions import ModelDefinition

DEFAULT_CONTEXT_WINDOW = 128_000

# These windows depend on how the server was started, so no catalog knows them. Ollama's is its
# smallest default, because it can cut a longer prompt without saying so.
_SELF_HOSTED = {
    "ollama": 4096,
    "openai-compatible": DEFAULT_CONTEXT_WINDOW,
    "scripted": DEFAULT_CONTEXT_WINDOW,
}
_CATALOG_IDS = {
    "bedrock": "aws",
    "google-cloud": "google",
    "openai-responses": "openai",
    "xai": "x-ai",
}


def context_window(model: ModelDefinition) -> int:
    """In tokens, for the prompt and the reply together."""
    return (
        model.context_window
        or _SELF_HOSTED.get(model.provider)
        or _published_window(model.provider, model.name)
        or DEFAULT_CONTEXT_WINDOW
    )


@lru_cache(maxsize=1024)
def _published_window(provider: str, name: str) -> int | None:
    from genai_prices.data_snapshot import get_snapshot  # 12 MB that only hosted models need

    try:
        _, found = get_snapshot().find_provider_model(
            name, None, _CATALOG_IDS.get(provider, provider), None
        )
    except LookupError:
        return None
    return found.context_window
