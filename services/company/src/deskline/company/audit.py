"""The audit log. Services report what belongs in it as facts, and nothing here removes an entry."""

from sqlalchemy.dialects.postgresql import insert

from deskline.chassis.sql import Statement, rows_of
from deskline.company.directory import Directory, page_per_company
from deskline.company.tables import audit_log
from deskline.contracts.company import Audited, AuditEntry, ListAuditLog
from deskline.contracts.identity import Principal

_given = rows_of("entries", **{column.name: column.type for column in audit_log.c})
_RECORD = Statement(
    insert(audit_log).from_select(audit_log.c.keys(), _given.select()).on_conflict_do_nothing()
)
_PAGES = page_per_company(audit_log)


async def record(directory: Directory, facts: list[Audited]) -> None:
    await directory.database.all(_RECORD, entries=facts)


async def pages(
    directory: Directory, caller: Principal, request: ListAuditLog
) -> dict[str, list[AuditEntry]]:
    return await directory.pages(AuditEntry, _PAGES, caller, request)
