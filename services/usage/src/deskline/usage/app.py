"""Wires the usage service."""

from functools import partial

from deskline.chassis.database import open_database
from deskline.chassis.facts.consumer import Consumers
from deskline.chassis.service import Runtime, Service
from deskline.contracts.usage import ModelCalled
from deskline.usage import ledger, tables
from deskline.usage.reports import handlers as reports


async def start(runtime: Runtime) -> None:
    database = await open_database(runtime, tables.MIGRATIONS)
    runtime.requests.add(database, [reports.report])

    consumers = Consumers(runtime, database, tables.set_aside)
    consumers.add(ModelCalled, partial(ledger.record, database))
    await consumers.start()


service = Service("usage", start, tables.MIGRATIONS)
