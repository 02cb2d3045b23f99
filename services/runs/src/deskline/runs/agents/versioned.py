"""How agents and skills are stored: immutable versions, and a head that names the one in use."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from hashlib import sha256
from typing import Any, Generic, Protocol, TypeVar

import msgspec
import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSON, JSONB, insert

from deskline.chassis.database import Database, view
from deskline.chassis.settings import Settings
from deskline.chassis.sql import Statement, arg, args, insert_from, rows_of
from deskline.contracts.agents import Place
from deskline.contracts.errors import invalid_input
from deskline.runs.agents.layers import Column, Layers, every, named


class Definition(Protocol):
    @property
    def summary(self) -> dict[str, Any]: ...


D = TypeVar("D", bound=Definition)


class Entry(msgspec.Struct, Generic[D], frozen=True):
    """One version of an agent or a skill."""

    company: str
    """Whose version it is, which may be the template."""
    id: str
    version: int
    definition: D
    author: str | None
    created_at: datetime
    active: bool = True
    is_default: bool = False


class Head(msgspec.Struct, frozen=True):
    """A company's own say about an id. Where it is None, the template decides."""

    revision: int
    latest: int
    """The highest version number that the company or its template has used."""
    owner: str | None
    version: int | None
    active: bool | None
    in_file: bool
    in_template: bool


_company = arg("company")
_places = rows_of("places", number=sa.Integer, company=sa.Text, template=sa.Text, id=sa.Text)
_whose = _places.c.company, _places.c.template


class Versioned(Generic[D]):
    def __init__(self, noun: str, kind: type[D], heads: sa.Table, versions: sa.Table) -> None:
        self.noun, self._kind, self._heads, self._versions = noun, kind, heads, versions
        self.listing = self._paged(self._listing())
        self.history = self._paged(self._history())
        self._head = self._reading_head()
        self._write = self._writing()
        self._configure = self._configuring()
        self._ids = Statement(
            sa.select(heads.c.id)
            .where(heads.c.company.in_([_company, arg("template")]), heads.c.version.is_not(None))
            .distinct()
        )

    def in_use(self, layers: Layers) -> sa.Join:
        version = self._versions.c
        chosen = sa.and_(
            version.company == layers.top("owner"),
            version.id == layers.top("id"),
            version.version == layers.top("version"),
        )
        return layers.rows.join(self._versions, chosen)

    async def pages(
        self,
        database: Database,
        settings: Settings,
        statement: Statement,
        places: Sequence[Place | None],
        **arguments: Any,
    ) -> list[list[Entry[D]]]:
        """Runs `listing` (with `inactive`) or `history` (with `version`) for each place."""
        wanted = [{"number": n, **msgspec.structs.asdict(p)} for n, p in enumerate(places) if p]
        rows = await database.all(
            statement, places=wanted, most_bytes=settings.max_page_bytes, **arguments
        )
        pages: list[list[Entry[D]]] = [[] for _ in places]
        for row in rows:
            if row["definition"] is None:
                limit = settings.limit("max_page_bytes")
                raise invalid_input(f"These {self.noun}s are too large; {limit}. Lower `first`.")
            pages[row["number"]].append(view(Entry[self._kind], row))  # type: ignore[name-defined]
        return pages

    async def head(self, database: Database, place: Place) -> Head:
        row = await database.first(self._head, **msgspec.structs.asdict(place))
        return view(Head, row) if row else Head(0, 0, None, None, None, False, False)

    async def ids(self, database: Database, company: str, template: str | None) -> list[str]:
        return [row[0] for row in await database.all(self._ids, company=company, template=template)]

    async def write(
        self, database: Database, place: Place, head: Head, added: D | None, author: str
    ) -> datetime | None:
        """Stores the head, and `added` as its latest version. None if another write came first."""
        row = await database.first(
            self._write,
            **msgspec.structs.asdict(place),
            **msgspec.structs.asdict(head),
            definition=added and msgspec.json.encode(added).decode(),
            summary=added and added.summary,
            author=author,
        )
        return row["now"] if row else None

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

    def _listing(self) -> sa.Select[*tuple[Any, ...]]:
        layers = Layers(self._heads, every, _whose)
        active = layers.top("active").is_not(False)
        is_first = sa.func.row_number().over(partition_by=active, order_by=layers.order) == 1
        entries = (
            sa.select(
                self._versions,
                active.label("active"),
                sa.and_(active, is_first).label("is_default"),
                sa.func.row_number().over(order_by=layers.order).label("rank"),
            )
            .select_from(self.in_use(layers))
            .lateral("entries")
        )
        return entries.select().where(
            entries.c.id == sa.func.coalesce(_places.c.id, entries.c.id),
            entries.c.active | arg("inactive", sa.Boolean),
        )

    def _history(self) -> sa.Select[*tuple[Any, ...]]:
        """Where the company and its template have used the same number, that of the one in use."""
        layers = Layers(self._heads, lambda entry_id: entry_id == _places.c.id, _whose)
        version = self._versions.c
        theirs = sa.and_(version.company.in_(_whose), version.id == _places.c.id)
        choice = sa.func.row_number().over(
            partition_by=version.version, order_by=version.company != layers.top("owner")
        )
        entries = (
            sa.select(self._versions, (-version.version).label("rank"), choice.label("choice"))
            .select_from(layers.rows.join(self._versions, theirs))
            .where(version.version == sa.func.coalesce(arg("version", sa.Integer), version.version))
            .correlate(_places)
            .lateral("entries")
        )
        return entries.select().where(entries.c.choice == 1)

    def _paged(self, entries: sa.Select[*tuple[Any, ...]]) -> Statement:
        page = (
            entries.order_by(entries.selected_columns.rank)
            .limit(arg("first", sa.Integer))
            .offset(arg("offset", sa.Integer))
            .correlate(_places)
            .lateral("page")
        )
        fits = sa.func.sum(page.c.size).over() <= arg("most_bytes", sa.BigInteger)
        others = (column for column in page.c if column.name not in ("definition", "summary"))
        definition = sa.case((fits, page.c.definition)).label("definition")
        rows = sa.select(_places.c.number, definition, *others)
        return Statement(rows.select_from(_places.join(page, sa.true())).order_by(page.c.rank))

    def _reading_head(self) -> Statement:
        layers = Layers(self._heads, named)
        own, base = layers.own, layers.base
        head = sa.select(
            sa.func.coalesce(own.revision, 0).label("revision"),
            sa.func.greatest(own.latest, base.latest).label("latest"),
            *own["owner", "version", "active"],
            own.position.is_not(None).label("in_file"),
            base.version.is_not(None).label("in_template"),
        )
        return Statement(head.select_from(layers.rows))

    def _writing(self) -> Statement:
        heads = self._heads
        given = args(heads, "latest", "owner", "version", "active")
        written = (
            insert(heads)
            .values(**args(heads, "company", "id"), revision=1, **given)
            .on_conflict_do_update(
                index_elements=["company", "id"],
                set_={"revision": heads.c.revision + 1, **given},
                where=heads.c.revision == arg("revision", sa.Integer),
            )
            .returning(heads.c.id, heads.c.latest)
            .cte("written")
        )
        adding = written.select().where(arg("definition").is_not(None)).subquery()
        add = self._adding(adding, adding, arg("definition"), arg("summary", JSONB), arg("author"))
        now = sa.select(sa.func.now().label("now")).select_from(written)
        return Statement(now.add_cte(add.cte("added")))

    def _adding(
        self, source: Any, head: sa.FromClause, text: Column, summary: Column, author: Column
    ) -> sa.dialects.postgresql.Insert:
        return insert_from(
            self._versions,
            source,
            company=_company,
            id=head.c.id,
            version=head.c.latest,
            definition=sa.cast(text, JSON),
            size=sa.func.octet_length(text),
            summary=summary,
            author=author,
        )

    def _configuring(self) -> Statement:
        heads, head = self._heads, self._heads.c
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
        source = applied.join(given, given.c.id == applied.c.id)
        add = self._adding(source, applied, given.c.definition, given.c.summary, sa.null())
        # An entry that has not changed finds its `latest` taken.
        return Statement(add.on_conflict_do_nothing().add_cte(removed.cte("removed")))
