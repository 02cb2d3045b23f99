"""Each system's versions and settings, and how it is launched. Add a system to SYSTEMS."""

import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tests.load.harness import deskline_adapter, peer_adapters, stores
from tests.load.harness.adapter import Adapter
from tests.load.harness.deskline_server import deskline_up
from tests.load.harness.home import Home
from tests.load.harness.processes import Command, Service, answers_200, free_port

APPS = Path(__file__).parent.parent / "apps"

QUIET = {
    "DO_NOT_TRACK": "1",
    "OTEL_SDK_DISABLED": "true",
    "LANGSMITH_TRACING": "false",
    "LANGGRAPH_CLI_NO_ANALYTICS": "1",
    "LANGGRAPH_NO_VERSION_CHECK": "true",
    "AGNO_TELEMETRY": "false",
    "PYDANTIC_AI_NO_BANNER": "1",
    "PYDANTIC_AI_NO_VERSION_CHECK": "1",
    "LOG_LEVEL": "WARNING",
}


@dataclass
class Site:
    """One fresh instance of a system. Whatever starts here is stopped by `cleanup`."""

    name: str
    home: Home
    folder: Path
    cleanup: ExitStack
    model_port: int
    deskline: str
    port: int = field(default_factory=free_port)
    services: dict[str, Service] = field(default_factory=dict)
    _store_ports: dict[str, int] = field(default_factory=dict)

    @property
    def model_url(self) -> str:
        return f"http://127.0.0.1:{self.model_port}/v1"

    def start(self, name: str, service: Service) -> float:
        self.services[name] = service
        self.cleanup.callback(service.stop)
        return service.start()

    def store(self, name: str, create: Callable[[Home, Path, int], Service]) -> int:
        """The port of a store, which is started at the first call."""
        if name not in self._store_ports:
            port = self._store_ports[name] = free_port()
            self.start(name, create(self.home, self.folder, port))
        return self._store_ports[name]


@dataclass(frozen=True)
class System:
    adapter: type[Adapter]
    server: Callable[[Site, int], Service] | None  # None: the client talks to the mock model
    packages: Sequence[str] = ()
    workers: int | None = None  # the default number of uvicorn workers, where that can vary


def deskline(site: Site, workers: int) -> Service:
    return deskline_up(
        site.folder,
        site.port,
        site.home.log(site.name),
        model="mock",
        model_url=site.model_url,
        executable=site.deskline,
        settings=QUIET,
    )


def aegra(site: Site, workers: int) -> Service:
    settings = {
        **store_urls(site),
        "AEGRA_CONFIG": "graphs.json",
        "ENV_MODE": "PRODUCTION",
        "REDIS_BROKER_ENABLED": "true",
        "REDIS_MAX_CONNECTIONS": "1000",
        "WORKER_COUNT": "3",
        "N_JOBS_PER_WORKER": "150",
    }
    return peer(site, uvicorn("aegra_api.main:app", workers), "/health", settings)


def langgraph(site: Site, workers: int) -> Service:
    argv = ["langgraph", "dev", "--config", "graphs.json", "--no-browser", "--no-reload"]
    argv += ["--allow-blocking", "--n-jobs-per-worker", "450"]
    return peer(site, argv, "/ok", {"LANGSMITH_ENDPOINT": f"http://127.0.0.1:{site.model_port}"})


def agno(site: Site, workers: int) -> Service:
    settings = store_urls(site)
    settings["REDIS_URL"] += "?max_connections=1000"
    return peer(site, uvicorn("agno_app:app", workers), "/health", settings)


def floor(site: Site, workers: int) -> Service:
    return peer(site, uvicorn("floor_app:app", workers), "/health", {})


def store_urls(site: Site) -> dict[str, str]:
    postgres, redis = site.store("postgres", stores.postgres), site.store("redis", stores.redis)
    return {
        "DATABASE_URL": f"postgresql://postgres@127.0.0.1:{postgres}/postgres",
        "REDIS_URL": f"redis://127.0.0.1:{redis}/0",
    }


def uvicorn(app: str, workers: int) -> list[str]:
    patience = ["--timeout-worker-healthcheck", "60"]  # or a saturated worker is replaced
    return ["uvicorn", app, "--no-access-log", "--workers", str(workers), *patience]


def peer(site: Site, argv: list[str], ready_path: str, settings: dict[str, str]) -> Service:
    """A peer's server, in a copy of the apps and with nothing of the caller's environment."""
    programs = site.home.venv(site.name, SYSTEMS[site.name].packages)
    apps = site.folder / "apps"
    apps.mkdir(exist_ok=True)
    for file in APPS.glob("*.*"):
        shutil.copyfile(file, apps / file.name)
    env = {"PATH": f"{programs}:{os.defpath}", "HOME": str(site.folder), "LANG": "C.UTF-8"}
    env |= {**QUIET, **settings, "MOCK_URL": site.model_url}
    argv = [str(programs / argv[0]), *argv[1:], "--host", "127.0.0.1", "--port", str(site.port)]
    command = Command(argv, apps, site.home.log(site.name), env)
    return Service(command, partial(answers_200, site.port, ready_path))


COMMON = ("openai==3.77.0", "uvicorn==0.58.0", "uvloop==0.24.0", "httptools==0.9.0")
GRAPH = ("langgraph==1.3.6", "langchain-openai==1.8.11", *COMMON)
AEGRA = ("aegra-api==0.11.0", *GRAPH)
LANGGRAPH = (
    "langgraph-cli[inmem]==0.4.40",
    "langgraph-api==0.16.7",
    "langgraph-runtime-inmem==0.36.7",
    *GRAPH,
)
AGNO = (
    "agno[os]==3.1.10",
    "psycopg[binary]==3.3.11",
    "sqlalchemy==2.1.10",
    "greenlet==3.5.6",
    "redis==8.2.1",
    "hiredis==3.5.0",
    *COMMON,
)
FLOOR = ("pydantic-ai-slim[openai]==2.85.0", "fastapi==0.170.9", *COMMON)

SYSTEMS = {
    "deskline": System(deskline_adapter.Deskline, deskline),
    "aegra": System(peer_adapters.LangGraph, aegra, AEGRA, workers=2),
    "langgraph": System(peer_adapters.LangGraph, langgraph, LANGGRAPH),
    "agno": System(peer_adapters.Agno, agno, AGNO, workers=2),
    "floor": System(peer_adapters.Floor, floor, FLOOR),
    "direct": System(peer_adapters.Direct, None),
}
