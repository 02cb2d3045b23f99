"""How agents and skills are stored: immutable versions, and a head that names the one in use."""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any, Generic, Protocol, TypeVar

import msgspec
import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSON, JSONB

from deskline.chassis.database import Database
from deskline.chassis.sql import Statement, arg, insert_from, rows_of
from deskline.runs.agents.layers import Layers, Wanted


class Definition(Protocol):
    @property
    def summary(self) -> dict[str, Any]: ...


D = TypeVar("D", bound=Definition)

_company = arg("company")


class Versioned(Generic[D]):
    def __init__(self, kind: type[D], heads: sa.Table, versions: sa.Table) -> None:
        self.kind, self.heads, self.versions = kind, heads, versions
        self._configure = self._configuring()

    def in_use(self, wanted: Wanted) -> tuple[Layers, sa.Select[*tuple[Any, ...]]]:
        """Each entry joined to its version in use, the default first."""
        layers, version = Layers(self.heads, wanted), self.versions.c
        chosen = sa.and_(
            version.company == layers.top("owner"),
            version.id == layers.top("id"),
            version.version == layers.top("version"),
        )
        rows = sa.select(version.company, version.id, version.version)
        return layers, rows.select_from(layers.rows.join(self.versions, chosen))

    async def configure(self, database: Database, company: str, entries: Mapping[str, D]) -> None:
        """Makes a version of each entry that differs from what the file said last time."""
        texts = {name: msgspec.json.encode(entry) for name, entry in entries.items()}
        given = [
            {
                "id": name,
                "position": position,
                "digest": sha256(texts[name]).hexdigest(),
                "definition": texts[name].decode(),
                "summary": entry.summary,
            }
            for position, (name, entry) in enumerate(entries.items())
        ]
        await database.all(self._configure, company=company, given=given)

    def _configuring(self) -> Statement:
        heads, head = self.heads, self.heads.c
        given = rows_of(
            "given",
            id=sa.Text,
            position=sa.Integer,
            digest=JSONB,
            definition=sa.Text,
            summary=JSONB,
        )
        put = insert_from(
            heads,
            given,
            company=_company,
            id=given.c.id,
            position=given.c.position,
            configured=given.c.digest,
            revision=1,
            latest=1,
            owner=_company,
            version=1,
        )
        changed = head.configured.is_distinct_from(put.excluded.configured)
        applied = (
            put.on_conflict_do_update(
                index_elements=["company", "id"],
                set_={
                    "position": put.excluded.position,
                    "configured": put.excluded.configured,
                    "revision": head.revision + 1,
                    "latest": head.latest + sa.cast(changed, sa.Integer),
                    "owner": sa.case((changed, _company), else_=head.owner),
                    "version": sa.case((changed, head.latest + 1), else_=head.version),
                },
            )
            .returning(head.id, head.latest)
            .cte("applied")
        )
        cleared = dict.fromkeys(("position", "configured", "owner", "version", "active"), sa.null())
        removed = (
            heads.update()
            .where(head.company == _company, head.position.is_not(None))
            .where(head.id.not_in(sa.select(given.c.id)))
            .values(revision=head.revision + 1, **cleared)
        )
        add = insert_from(
            self.versions,
            applied.join(given, given.c.id == applied.c.id),
            company=_company,
            id=applied.c.id,
            version=applied.c.latest,
            definition=sa.cast(given.c.definition, JSON),
            summary=given.c.summary,
        )
        return Statement(add.on_conflict_do_nothing().add_cte(removed.cte("removed")))
