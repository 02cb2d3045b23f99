"""Wires the company service."""

from deskline.chassis.database import open_database
from deskline.chassis.service import Runtime, Service
from deskline.company import api_keys, companies, people, tables
from deskline.company.directory import Directory


async def start(runtime: Runtime) -> None:
    database = await open_database(runtime, tables.MIGRATIONS)
    directory = Directory(runtime.settings, runtime.bus, database)
    runtime.requests.add(directory, [companies.admit, companies.visible])
    runtime.requests.add(directory, [people.record, people.pages])
    runtime.requests.add(
        directory, [api_keys.create, api_keys.revoke, api_keys.find_holder, api_keys.pages]
    )


service = Service("company", start, tables.MIGRATIONS, companies.configure)
