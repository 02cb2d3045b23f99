"""One caller's reads and edits of agents, or of skills."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic

from msgspec import to_builtins
from msgspec.json import encode
from msgspec.structs import asdict, replace

from deskline.chassis.limits import check_page
from deskline.chassis.sql import Statement
from deskline.contracts.agents import Pages, Place
from deskline.contracts.errors import not_found
from deskline.contracts.identity import Access, Principal
from deskline.runs.agents.catalog import Catalog, conflict
from deskline.runs.agents.versioned import D, Entry, Head, Versioned


@dataclass(frozen=True)
class Shelf(Generic[D]):
    catalog: Catalog
    store: Versioned[D]
    caller: Principal

    def place(self, entry_id: str) -> Place:
        return Place(self.caller.company, self.caller.template, entry_id)

    async def listing(self, request: Pages[Any]) -> list[tuple[Place, list[Entry[D]]]]:
        return await self._pages(self.store.listing, request, inactive=request.inactive)

    async def history(self, request: Pages[Any]) -> list[tuple[Place, list[Entry[D]]]]:
        return await self._pages(self.store.history, request, version=None)

    async def get(self, entry_id: str) -> Entry[D]:
        return await self._one(self.store.listing, entry_id, self.store.noun, inactive=True)

    async def version(self, entry_id: str, version: int) -> Entry[D]:
        noun = f"version of this {self.store.noun}"
        return await self._one(self.store.history, entry_id, noun, version=version)

    async def create(self, entry_id: str, definition: D) -> Entry[D]:
        await self.catalog.require_editable(self.caller)
        own = await self.store.ids(self.catalog.database, self.caller.company, None)
        self.catalog.require_room(self.store.noun, len(own))
        while True:
            head = await self._head(entry_id)
            if head.version is not None or head.in_template:
                raise conflict(f"The {self.store.noun} {entry_id!r} already exists.")
            if await self._add(entry_id, replace(head, active=None), definition):
                return await self.get(entry_id)

    async def revise(
        self, entry_id: str, expected: int | None, edit: Callable[[D], Awaitable[D]]
    ) -> Entry[D]:
        """An edit that loses a race is made again on the winner's version, so neither is lost."""
        await self.catalog.require_editable(self.caller)
        while True:
            head, entry = await self._head(entry_id), await self.get(entry_id)
            if expected not in (None, entry.version):
                raise conflict(
                    f"The {self.store.noun} is at version {entry.version}, not {expected}. "
                    "Read it again, and repeat the edit."
                )
            definition = await edit(entry.definition)
            if encode(definition) == encode(entry.definition):  # `==` ignores the order of keys
                return entry
            if added := await self._add(entry_id, head, definition):
                return replace(added, active=entry.active, is_default=entry.is_default)

    async def switch(self, entry_id: str, *, active: bool, version: int | None = None) -> Entry[D]:
        async def switched(head: Head) -> Head:
            if version is not None:
                chosen = await self.version(entry_id, version)
                head = replace(head, owner=chosen.company, version=version)
            return replace(head, active=active)

        return await self._move(entry_id, switched)

    async def reset(self, entry_id: str) -> Entry[D]:
        async def following(head: Head) -> Head:
            if head.in_file or not head.in_template:
                raise conflict(f"The {self.store.noun} {entry_id!r} is not from a template.")
            return replace(head, owner=None, version=None, active=None)

        return await self._move(entry_id, following)

    async def _move(self, entry_id: str, move: Callable[[Head], Awaitable[Head]]) -> Entry[D]:
        await self.catalog.require_editable(self.caller)
        await self.get(entry_id)
        while not await self._write(entry_id, await move(await self._head(entry_id)), None):
            pass
        return await self.get(entry_id)

    async def _add(self, entry_id: str, head: Head, definition: D) -> Entry[D] | None:
        company, number = self.caller.company, head.latest + 1
        head = replace(head, latest=number, owner=company, version=number)
        if now := await self._write(entry_id, head, definition):
            return Entry(company, entry_id, number, definition, self.caller.person, now)
        return None

    async def _head(self, entry_id: str) -> Head:
        return await self.store.head(self.catalog.database, self.place(entry_id))

    async def _write(self, entry_id: str, head: Head, added: D | None) -> datetime | None:
        database, author = self.catalog.database, self.caller.person
        return await self.store.write(database, self.place(entry_id), head, added, author)

    async def _pages(
        self, statement: Statement, request: Pages[Any], **arguments: Any
    ) -> list[tuple[Place, list[Entry[D]]]]:
        database, settings = self.catalog.database, self.catalog.settings
        check_page(settings, "first", request.first, request.offset)
        page = {"first": request.first, "offset": request.offset}
        places = [*map(self._allowed, request.places)]
        pages = await self.store.pages(database, settings, statement, places, **page, **arguments)
        return [*zip(request.places, pages, strict=True)]

    async def _one(
        self, statement: Statement, entry_id: str, noun: str, **arguments: Any
    ) -> Entry[D]:
        ((_, page),) = await self._pages(statement, Pages([self.place(entry_id)], 1), **arguments)
        if not page:
            raise not_found(noun)
        return page[0]

    def _allowed(self, place: Place) -> Place | None:
        is_own = (place.company, place.template) == (self.caller.company, self.caller.template)
        return place if is_own or Access.PLATFORM.allows(self.caller) else None


def shown(entry: Entry[Any], place: Place) -> dict[str, Any]:
    """Every field that a contract's view of an agent or a skill takes from."""
    return {
        **to_builtins(asdict(entry.definition)),
        **asdict(entry),
        "inherited": entry.company != place.company,
        "retired": not entry.active,
        "company_id": place.company,
        "template_id": place.template,
    }
