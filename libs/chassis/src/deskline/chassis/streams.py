"""A JetStream stream that is made again whenever the broker turns out to have lost it."""

from dataclasses import replace

from nats.js.api import StreamConfig
from nats.js.errors import BadRequestError, NotFoundError

from deskline.chassis.bus import broker_errors
from deskline.chassis.service import Runtime

CHECK_SECONDS = 3


class KeptStream:
    def __init__(self, runtime: Runtime, config: StreamConfig) -> None:
        self._runtime = runtime
        self._config = replace(config, num_replicas=runtime.settings.stream_replicas)
        self.created = ""
        """When the broker made the stream: different after its store was wiped."""

    async def open(self) -> None:
        bus = self._runtime.bus
        with broker_errors():
            try:
                await bus.jetstream.add_stream(self._config)
            except BadRequestError:  # it exists, with other settings
                await bus.jetstream.update_stream(self._config)
        await self.ensure()
        self._runtime.checks.append(self.ensure)
        bus.on_reconnect.append(self._runtime.tasks.every(CHECK_SECONDS, self.ensure))

    async def ensure(self) -> None:
        bus = self._runtime.bus
        bus.require_connection()
        with broker_errors():
            try:
                info = await bus.jetstream.stream_info(str(self._config.name))
            except NotFoundError:
                info = await bus.jetstream.add_stream(self._config)
        self.created = str(info.created)
