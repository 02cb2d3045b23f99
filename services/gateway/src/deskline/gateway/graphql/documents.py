"""Query text, parsed, measured and validated once."""

import asyncio
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from cachetools import LRUCache
from graphql import (
    ArgumentNode,
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLError,
    InlineFragmentNode,
    OperationDefinitionNode,
    SelectionSetNode,
    StringValueNode,
    VariableDefinitionNode,
    VariableNode,
    Visitor,
    parse,
    validate,
    visit,
)

from deskline.chassis.settings import KIB, Settings
from deskline.contracts.errors import invalid_input
from deskline.contracts.text import clean
from deskline.gateway.graphql.errors import BadOperationError
from deskline.gateway.graphql.schema import executable

_CACHED_CHARACTERS = 512 * KIB  # a parsed document takes some hundred times its text
_LONGEST_CACHED = 16 * KIB
_LONGEST_INLINE = KIB
_LONGEST_LOCATED = 64 * KIB  # the text is read again to locate each error
_MOST_ERRORS = 20


class Checked(NamedTuple):
    document: DocumentNode
    characters: int
    has_aliases: bool
    repeated: dict[str, int]
    """The variables that lists and objects hold more than once, and how often."""


class Documents:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._cache = LRUCache[str, Checked](_CACHED_CHARACTERS, lambda entry: entry.characters)
        self._aside = ThreadPoolExecutor(1)

    async def checked(self, query: str) -> Checked:
        if cached := self._cache.get(query):
            return cached
        if len(query) <= _LONGEST_INLINE:
            checked = self._check(query)
        else:  # it can take a second, and every stream on this gateway would wait
            loop = asyncio.get_running_loop()
            checked = await loop.run_in_executor(self._aside, self._check, query)
        if len(query) <= _LONGEST_CACHED:
            self._cache[query] = checked
        return checked

    def _check(self, query: str) -> Checked:
        document = self._parse(query)
        try:
            self._check_size(document)
        except RecursionError:
            raise invalid_input("The query's fragments are nested too deeply.") from None
        if errors := validate(executable, document, max_errors=_MOST_ERRORS):
            if errors[0].message == "Validation aborted.":
                raise invalid_input("The query repeats too many fields or fragments to be checked.")
            raise BadOperationError(errors)
        visit(document, copies := _Copies())
        repeated = {name: count for name, count in copies.variables.items() if count > 1}
        return Checked(document, len(query), copies.has_aliases, repeated)

    def _parse(self, query: str) -> DocumentNode:
        huge = len(query) > _LONGEST_LOCATED
        try:
            document = parse(query, no_location=huge, max_tokens=self._settings.max_query_tokens)
        except GraphQLError as error:
            if "tokens. Parsing aborted" in error.message:
                limit = self._settings.limit("max_query_tokens")
                raise invalid_input(f"The query has too many tokens; {limit}.") from None
            raise BadOperationError([error]) from None
        cleaned: DocumentNode = visit(document, _CleanLiterals()) if "\\u" in query else document
        return cleaned

    def _check_size(self, document: DocumentNode) -> None:
        settings, measure = self._settings, _Measure(document)
        for operation in document.definitions:
            if not isinstance(operation, OperationDefinitionNode):
                continue
            depth, aliases = measure.of(operation.selection_set)
            if depth > settings.max_query_depth:
                limit = settings.limit("max_query_depth")
                raise invalid_input(f"The query has a depth of {depth}; {limit}.")
            if aliases > settings.max_query_aliases:
                limit = settings.limit("max_query_aliases")
                raise invalid_input(f"The query has {aliases:,} aliases; {limit}.")


class _CleanLiterals(Visitor):
    def enter_string_value(self, node: StringValueNode, *_: Any) -> StringValueNode | None:
        text = clean(node.value)
        return None if text == node.value else StringValueNode(value=text, loc=node.loc)


class _Copies(Visitor):
    def __init__(self) -> None:
        super().__init__()
        self.has_aliases = False
        self.variables = Counter[str]()

    def enter_field(self, node: FieldNode, *_: Any) -> None:
        self.has_aliases |= node.alias is not None

    def enter_variable(self, node: VariableNode, _: Any, parent: Any, *__: Any) -> None:
        if not isinstance(parent, ArgumentNode | VariableDefinitionNode):
            self.variables[node.name.value] += 1


class _Size(NamedTuple):
    depth: int
    aliases: int


class _Measure:
    """Counts a fragment wherever it is spread, but walks it once, however fragments nest."""

    def __init__(self, document: DocumentNode) -> None:
        self._fragments = {
            definition.name.value: definition.selection_set
            for definition in document.definitions
            if isinstance(definition, FragmentDefinitionNode)
        }
        self._known: dict[str, _Size] = {}

    def of(self, selections: SelectionSetNode | None) -> _Size:
        sizes = (
            [self._of_one(selection) for selection in selections.selections] if selections else []
        )
        return _Size(max((s.depth for s in sizes), default=0), sum(s.aliases for s in sizes))

    def _of_one(self, selection: object) -> _Size:
        if isinstance(selection, FieldNode):
            inner = self.of(selection.selection_set)
            # Tools ask for the schema in a deep query, which graphql-core limits by itself.
            depth = 1 if selection.name.value.startswith("__") else inner.depth + 1
            return _Size(depth, inner.aliases + bool(selection.alias))
        if isinstance(selection, InlineFragmentNode):
            return self.of(selection.selection_set)
        assert isinstance(selection, FragmentSpreadNode)
        name = selection.name.value
        if name not in self._known:
            self._known[name] = _Size(0, 0)  # ends a cycle, which validation then reports
            self._known[name] = self.of(self._fragments.get(name))
        return self._known[name]
