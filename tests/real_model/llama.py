"""llama.cpp's server with a small model, both installed on first use."""

import hashlib
from functools import partial
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from tests.load.harness.adapter import open_client
from tests.load.harness.home import Home
from tests.load.harness.processes import Command, Service, answers_200

LLAMA_CPP = "llama.cpp=9222"
REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
ALIAS = "smol"
MAX_REPLY_TOKENS = 200  # a model this small may never stop by itself

CONVERTER = Path(__file__).with_name("convert.py")
TEMPLATE = Path(__file__).with_name("tools.jinja")  # the model's own template has no tool calls


def model_file(home: Home) -> Path:
    output = home.path / "model" / f"{ALIAS}.gguf"
    convert = ["uv", "run", "--script", str(CONVERTER), REPOSITORY, str(output)]
    converter_version = hashlib.sha256(CONVERTER.read_bytes()).hexdigest()
    home.install("model", [convert], receipt=f"{REPOSITORY} {converter_version}")
    return output


def llama_server(home: Home, port: int) -> Service:
    argv = [
        home.conda("llama.cpp", [LLAMA_CPP]) / "llama-server",
        *("--model", model_file(home), "--alias", ALIAS),
        *("--host", "127.0.0.1", "--port", str(port), "--metrics"),
        *("--ctx-size", "4096", "--n-predict", str(MAX_REPLY_TOKENS), "--temp", "0"),
        *("--jinja", "--chat-template-file", TEMPLATE),
    ]
    command = Command(argv, home.path, home.log("llama-server"))
    return Service(command, partial(answers_200, port, "/health"))


async def counted_tokens(port: int) -> tuple[int, int]:
    """The prompt tokens that the server has evaluated and the tokens that it has generated."""
    async with open_client(port) as http, http.get("/metrics") as response:
        families = text_string_to_metric_families(await response.text())
    values = {sample.name: sample.value for family in families for sample in family.samples}
    return (
        int(values["llamacpp:prompt_tokens_total"]),
        int(values["llamacpp:tokens_predicted_total"]),
    )
