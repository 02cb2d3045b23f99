"""`--model PROVIDER:NAME`, which replaces the model of every agent."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from deskline.cli.configuration.toml_file import read_toml
from deskline.cli.errors import CommandError
from deskline.contracts.config import Configuration, ModelConfig, Script

_ID = "command-line"


def parse_model(option: str, base_url: str | None) -> ModelConfig:
    provider, _, name = option.partition(":")
    if not name:
        raise CommandError(f"--model takes PROVIDER:NAME, as in ollama:qwen3:8b, not {option!r}.")
    if provider == "scripted":
        return ModelConfig(id=_ID, provider=provider, script=read_toml(Path(name), Script))
    fields = {"id": _ID, "provider": provider, "name": name, "base_url": base_url}
    try:
        return msgspec.convert(fields, ModelConfig)
    except msgspec.ValidationError as error:
        if "base_url" in str(error):
            problem = "give --model-url, an address such as http://127.0.0.1:8080/v1"
        else:
            problem = str(error).partition(" - at ")[0]
        raise CommandError(f"--model {option}: {problem}.") from None


def use_model(configurations: Sequence[Configuration], model: ModelConfig) -> None:
    for configuration in configurations:
        if configuration.company.inherits and not (configuration.agent or configuration.model):
            continue
        configuration.model = [model, *(m for m in configuration.model if m.id != model.id)]
        for agent in configuration.agent:
            agent.model = model.id
