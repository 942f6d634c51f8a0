"""The `SearchQuerySet`, and the query object behind it."""

from collections.abc import Iterable, Iterator
from typing import Any

from haystack import connections
from haystack import query as querysets
from haystack.backends.whoosh_backend import WhooshSearchQuery
from whoosh import query

from hypergeo_whoosh.contrib.haystack.conditions import NOTHING, Parsed, Parser, joined


class QueryString(str):
    """Haystack's query string, which also gives the backend the conditions that made it."""

    source: HypergeoSearchQuery


def parse(text: str, parser: Parser) -> Parsed:
    """Return a query string's query and filter. The query is never None."""
    # Haystack writes "*" where there are no conditions.
    if isinstance(text, QueryString) and (source := text.source).query_filter and text != "*":
        q, allowed = parser.conditions(source.query_filter, source)
        boosted = (parser.text(source.boost_fragment(*pair)).q for pair in source.boost.items())
        q = joined(query.And, [q, *boosted]) or (allowed and query.Every())
    else:
        q, allowed = parser.text(str(text))
    return Parsed(q or NOTHING, allowed)


def typed_text(text: str) -> str:
    """Return what the visitor typed, before Haystack rewrote it."""
    if not isinstance(text, QueryString):
        return str(text)
    return " ".join(_sought(text.source.query_filter, text.source))


def _sought(node: Any, source: HypergeoSearchQuery) -> Iterator[str]:
    for child in () if node.negated else node.children:
        if not isinstance(child, tuple):
            yield from _sought(child, source)
            continue
        field, kind = node.split_expression(child[0])
        if kind == "content" and source.index_fieldname(field) == source.index_fieldname("content"):
            yield str(child[1])


class HypergeoSearchQuery(WhooshSearchQuery):
    extra: frozendict[str, Any] = frozendict()  # Our own parameters for the backend.

    def build_params(self, spelling_query: str | None = None) -> dict[str, Any]:
        return {**super().build_params(spelling_query), **self.extra}

    def _clone(self, klass: type | None = None, using: str | None = None) -> Any:
        clone = super()._clone(klass, using)
        clone.extra = self.extra
        return clone

    def build_query(self) -> str:
        text = QueryString(super().build_query())
        text.source = self
        return text

    def build_query_fragment(self, field: str, filter_type: str, value: Any) -> str:
        fragment = super().build_query_fragment(field, filter_type, value)
        # For an empty value Haystack writes `team:`, which Whoosh reads as the word "team".
        return f"{fragment}()" if fragment == f"{self.index_fieldname(field)}:" else fragment

    def as_word(self, value: Any) -> str | None:
        """Return a date, a number or a truth value as Haystack writes it, and None for a text."""
        if hasattr(value, "strftime"):
            return self._convert_datetime(value)
        return str(value).lower() if isinstance(value, int | float) else None

    def index_fieldname(self, field: str) -> str:
        unified = connections[self._using].get_unified_index()
        return unified.get_index_fieldname(unified.document_field if field == "content" else field)

    def run_mlt(self, **kwargs: Any) -> None:
        # Haystack passes on the models alone, and so loses the slice and narrow().
        super().run_mlt(**self.build_params() | kwargs)

    def set_limits(self, low: int | None = None, high: int | None = None) -> None:
        if low is not None:
            self.end_offset = None  # Or `[5:]` would end where the last slice or count did.
        super().set_limits(low, high)


class SearchQuerySet(querysets.SearchQuerySet):
    """Haystack's, with the calls that its own has no place for."""

    def matching(self, **options: Any) -> SearchQuerySet:
        """Set `prefix`, `typos`, `strength` or `without`, as for the searcher's `search`."""
        return self._with(matching=self.query.extra.get("matching", {}) | options)

    @property
    def corrected(self) -> str | None:
        """The text as it is searched, or None if no word of it is respelt."""
        params = self.query.build_params() | {"start_offset": 0, "end_offset": 1}
        return self.query.backend.search(self.query.build_query(), **params).get("corrected")

    def complete(self, text: str, limit: int = 10) -> list[str]:
        """Return the likeliest ways to finish a text, from this set's documents alone."""
        source = self.query
        return source.backend.complete(text, limit, source.build_query(), **source.build_params())

    def none(self) -> SearchQuerySet:
        return self._clone(klass=_EmptySearchQuerySet)

    def more_like_this(
        self, model_instance: Any, fields: Iterable[str] | str | None = None
    ) -> SearchQuerySet:
        """Find the documents most like an object, in these fields of the index."""
        names = fields if fields is None or isinstance(fields, str) else tuple(fields)
        similar = self._with(similar_fields=names)
        similar.query.more_like_this(model_instance)
        return similar

    def _with(self, **parameters: Any) -> SearchQuerySet:
        clone = self._clone()
        clone.query.extra |= parameters
        return clone


class _EmptySearchQuerySet(querysets.EmptySearchQuerySet, SearchQuerySet):
    corrected = None

    def complete(self, text: str, limit: int = 10) -> list[str]:
        return []
