"""`deskline up`, with one agent on an OpenAI-compatible model."""

import os
import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from tests.load.harness.deskline_adapter import COMPANY, JWT_SECRET
from tests.load.harness.processes import Command, Service, answers_200

EXECUTABLE = str(Path(sys.executable).with_name("deskline"))

CONFIG = """\
[company]
id = "{company}"
name = "Benchmark"

[[model]]
id = "main"
provider = "openai-compatible"
name = "{model}"
base_url = "{model_url}"
price = {{ input = 1.0, cached_input = 0.1, output = 2.0 }}

[[agent]]
id = "lead"
role = "Assistant"
instructions = "Be brief."
model = "main"
tools = []
"""

# `up` needs the caller's environment to fetch and cache its embedded servers. It must use those
# and no others, or their work would fall outside the measured tree.
OUTSIDE_SERVERS = ("DESKLINE_DATABASE_URL", "DESKLINE_NATS_URL")


def deskline_up(
    folder: Path,
    port: int,
    log: Path,
    *,
    model: str,
    model_url: str,
    executable: str = EXECUTABLE,
    settings: Mapping[str, str] | None = None,
    more_config: str = "",
) -> Service:
    config, data = folder / "deskline.toml", folder / "data"
    config.write_text(
        CONFIG.format(company=COMPANY, model=model, model_url=model_url) + more_config
    )
    data.mkdir(exist_ok=True)
    env = {name: value for name, value in os.environ.items() if name not in OUTSIDE_SERVERS}
    env |= {**(settings or {}), "DESKLINE_JWT_SECRET": JWT_SECRET}
    argv = [executable, "up", "--config", config, "--data-dir", data, "--port", str(port)]
    return Service(Command(argv, folder, log, env), partial(answers_200, port, "/readyz"))
