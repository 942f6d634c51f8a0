"""One search of a model query, held to the rows that the query can see.

Permissions are SQL, which the index knows nothing of. Yet a word that only hidden rows have must
not find visible rows through its relatives. So the database is asked about a few rows that have
each word. Only if it shows none of them does the search run again, filtered by every visible key.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain
from operator import is_
from typing import Any

from whoosh import qparser

from hypergeo_whoosh.contrib.retyping import retyped
from hypergeo_whoosh.contrib.whooshee.sql import Keys, among, as_keys
from hypergeo_whoosh.contrib.whooshee.whoosheers import (
    WITNESSES,
    Call,
    KeyFilter,
    current_call,
    geo_of,
)
from hypergeo_whoosh.errors import HypergeoError

_LIKELY_ALL = 500


@dataclass(eq=False)
class Scope:
    """The rows that a query's filters and joins let through. `parts` are those clauses."""

    rows: Any
    column: Any
    parts: tuple[Any, ...]

    def same_as(self, other: Scope | None) -> bool:
        return other is not None and all(map(is_, self.parts, other.parts, strict=True))

    def visible(self, values: list[Any] | None = None) -> Callable[[Any], bool]:
        """Return a test for keys as the index holds them: for these `values`, or else for any."""
        rows, column = self.rows, self.column
        if values is not None:
            rows = rows.filter(among(column, as_keys(column, values)))
        found = {key for (key,) in rows.with_entities(column)} if values != [] else set()
        texts = set(map(str, found))
        return lambda value: str(value) in texts or as_keys(column, [value])[0] in found


@dataclass(eq=False)
class Search:
    whoosheer: Any
    arguments: dict[str, Any]  # For the whoosheer's `search`.
    options: dict[str, Any]  # For the searcher's.
    limit: int | None
    ranked: int  # How many rows are put in order; all if negative.
    criterion: Any = field(init=False)  # These two stand for the search until the query is run.
    order: Any = field(default=None, init=False)
    # A page and its count are two queries, which share one search and its check.
    _best: tuple[list[Any], Call] | None = field(default=None, init=False)
    _witnessed: Scope | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        self.name, self.column = key_of(self.whoosheer)

    def keys(self, scope: Scope, needed: int | None = None) -> Keys:
        """Return the hits' keys, best first: at least the `needed` best that are in the scope."""
        return as_keys(self.column, self._find(scope, needed)[0])

    def corrected(self, scope: Scope) -> str | None:
        return retyped(self.arguments["search_string"], self._find(scope, 1)[1].respelt)

    def _find(self, scope: Scope, needed: int | None) -> tuple[list[Any], Call]:
        wanted = min(filter(None, [needed, self.limit]), default=None)
        # Most filters leave enough of the best hits, and then the rest need not be fetched.
        for size in [4 * wanted, 64 * wanted, None] if wanted else [None]:
            values, call = self._hits(size)
            witnesses = [] if scope.same_as(self._witnessed) else call.witnesses
            shown = scope.visible([*chain(*witnesses), *(values if wanted else ())])
            if not all(any(map(shown, keys)) for keys in witnesses):
                call = Call(self.options, scope.visible())
                return self._ask(call, wanted), call
            self._witnessed, complete = scope, len(values) == call.count
            values = list(filter(shown, values))[:wanted] if wanted else values
            if complete or len(values) == wanted:
                break
        return values, call

    def _hits(self, size: int | None) -> tuple[list[Any], Call]:
        """Return the best hits, whoever may see them."""
        values, call = self._best or ([], Call())
        if len(values) != call.count and (size is None or size > len(values)):
            # Without a limit, a count is likely to follow and to need them all.
            asked = size if size is None or self.limit else max(size, _LIKELY_ALL)
            values = self._ask(call := Call(self.options), asked)
            self._best = values, call
        return values[:size], call

    def typed(self, keys: Keys) -> Keys:
        """Return those of the keys whose rows match the words as typed."""
        literal = set(as_keys(self.column, self._ask(Call(self.options | {"strength": 0}), None)))
        return [key for key in keys if key in literal]

    def _ask(self, call: Call, limit: int | None) -> list[Any]:
        with current_call.set(call):
            return self.whoosheer.search(**self.arguments, values_of=self.name, limit=limit)


def completions(whoosheer: Any, scope: Scope, text: str, limit: int) -> list[str]:
    """Return ways to finish a text, each of which some row in the scope has all the words of."""
    name, _ = key_of(whoosheer)
    with geo_of(whoosheer).searcher() as searcher:
        offers = searcher.complete(text, limit)
        parser = qparser.MultifieldParser(searcher.fields, searcher.schema, plugins=[])
        found = (searcher.search(parser.parse(offer), limit=WITNESSES) for offer in offers)
        witnesses = [searcher.values(name, [hit.docnum for hit in hits]) for hits in found]
        shown = scope.visible([*chain(*witnesses)])
        if all(any(map(shown, keys)) for keys in witnesses):
            return offers
        return searcher.complete(text, limit, KeyFilter(searcher, name, scope.visible()))


def key_of(whoosheer: Any) -> tuple[str, Any]:
    """Return the index's unique field, and the column whose values it holds."""
    for name, kind in reversed(whoosheer.schema.items()):
        for model in whoosheer.models if kind.unique else ():
            prefix = (
                "" if hasattr(whoosheer, "_is_model_whoosheer") else f"{model.__name__.lower()}_"
            )
            if name.startswith(prefix):
                return name, getattr(model, name.removeprefix(prefix))
    raise HypergeoError(f"{whoosheer.__name__} needs a unique field named <model>_<column>.")
