"""The stream of facts. Each message is a bundle: a JSON list of entries with one subject."""

from typing import Any

import msgspec
from nats.js.api import StreamConfig

from deskline.contracts.wire import FACT_SUBJECTS

STREAM_NAME = "DESKLINE_FACTS"
STREAM = StreamConfig(name=STREAM_NAME, subjects=[FACT_SUBJECTS], max_age=3 * 24 * 3600)


class Entry(msgspec.Struct, omit_defaults=True):
    fact: Any
    trace: str | None = None
