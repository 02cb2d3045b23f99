"""A company's entries laid over its template's. Statements here take `company` and `template`."""

from collections.abc import Callable
from typing import Any

import sqlalchemy as sa

from deskline.chassis.sql import arg
from deskline.contracts.identity import Principal

Column = sa.ColumnElement[Any]
Wanted = Callable[[Column], sa.ColumnElement[bool]]


def named(entry_id: Column) -> sa.ColumnElement[bool]:
    """The entry that the argument `id` names, or all of them when it is null."""
    return entry_id == sa.func.coalesce(arg("id"), entry_id)


def scope(caller: Principal) -> dict[str, Any]:
    return {"company": caller.company, "template": caller.template}


class Layers:
    """One row for each id, holding the company's entry, its template's, or both."""

    def __init__(self, table: sa.Table, wanted: Wanted = lambda _: sa.true()) -> None:
        own, base = (
            table.select()
            .where(table.c.company == arg(whose), wanted(table.c.id))
            .correlate_except(table)
            .lateral()
            for whose in ("company", "template")
        )
        self.own, self.base = own.c, base.c
        self.rows = own.outerjoin(base, own.c.id == base.c.id, full=True)
        # The first is the default, which neither adding nor editing through the API changes.
        self.order = (own.c.position, base.c.position, base.c.created_at, own.c.created_at)

    def top(self, column: str) -> Column:
        return sa.func.coalesce(self.own[column], self.base[column])
