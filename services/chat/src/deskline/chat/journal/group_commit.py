"""Appends to one company's journal, committed together.

Each append holds the journal's lock until its commit has reached the disk. One at a time, that
would cap a company at one append for each flush; those that wait share the next flush instead.
"""

import asyncio
from typing import Any

from deskline.chassis.database import Database, Row
from deskline.chassis.sql import Statement
from deskline.chassis.tasks import Tasks
from deskline.contracts.errors import UnavailableError

_LARGEST_GROUP = 64

_Waiting = tuple[dict[str, Any], asyncio.Future[Row | None]]


class GroupCommit:
    """`statement` takes `company`, and returns at most one row, with the argument `key` in it."""

    def __init__(self, database: Database, tasks: Tasks, statement: Statement, key: str) -> None:
        self._database = database
        self._tasks = tasks
        self._statement = statement
        self._key = key
        self._waiting: dict[str, list[_Waiting]] = {}

    async def run(self, **arguments: Any) -> Row | None:
        company, result = arguments["company"], asyncio.get_running_loop().create_future()
        if company not in self._waiting:
            self._waiting[company] = []
            self._tasks.spawn(self._drain(company))
        self._waiting[company].append((arguments, result))
        row: Row | None = await asyncio.shield(result)
        return row

    async def _drain(self, company: str) -> None:
        waiting = self._waiting[company]
        while waiting:
            group, waiting[:_LARGEST_GROUP] = waiting[:_LARGEST_GROUP], []
            await self._commit(group)
        del self._waiting[company]

    async def _commit(self, group: list[_Waiting]) -> None:
        try:
            rows = await self._database.each(self._statement, [given for given, _ in group])
        except Exception as error:  # noqa: BLE001 - raised in each caller
            if len(group) == 1 or isinstance(error, UnavailableError):
                for _, result in group:
                    result.set_exception(error)
            else:  # one of them spoiled the transaction, and must not fail the rest
                for member in group:
                    await self._commit([member])
            return
        by_key = {row[self._key]: row for row in rows}
        for given, result in group:
            result.set_result(by_key.get(given[self._key]))
