"""Turns a `SearchQuerySet`'s conditions into a query, and into the filter that they imply.

Haystack joins all the conditions into one string, from which Whoosh's parser drops those that
analyse to nothing. Here each is parsed alone, so that none can vanish or change another.
"""

import re
from collections.abc import Iterable
from copy import copy, deepcopy
from typing import Any, NamedTuple

from haystack.constants import DJANGO_CT
from whoosh import qparser, query
from whoosh.qparser import syntax

# No model has this label. Whoosh's own `NullQuery` would be dropped from an AND.
NOTHING = query.Term(DJANGO_CT, "none")
_BRACKETED = re.compile(r"\A\(([^()]*)\)\Z")


class Parsed(NamedTuple):
    """`q` finds and ranks, and `filter` says which documents may be seen. None asks nothing."""

    q: query.Query | None = None
    filter: query.Query | None = None


class Parser:
    """Haystack's parser with more plugins. Only the document field is given to them."""

    def __init__(self, stock: qparser.QueryParser, *plugins: qparser.Plugin) -> None:
        self.stock, self.parser = stock, copy(stock)
        self.parser.plugins = [*stock.plugins, *plugins]

    def text(self, text: str) -> Parsed:
        """Parse Whoosh's syntax."""
        if ":" not in text:  # It names no field.
            q = self.parser.parse(text)
            return Parsed(None if q is query.NullQuery else q)
        parser = copy(self.parser)
        parser.plugins = [*parser.plugins, _KeepEmptyFields(self.stock)]
        q = parser.parse(text)
        return Parsed() if q is query.NullQuery else Parsed(q, self._restriction(q))

    def conditions(self, node: Any, search_query: Any, required: bool = True) -> Parsed:
        """Parse a tree of `SQ` objects.

        Where every hit is `required` to meet the node, what does not rank is left to the filter.
        """
        either = node.connector == "OR" and len(node) > 1
        inner = required and not either and not node.negated
        parts = [
            self._lookup(node.split_expression(child[0]), child[1], search_query, inner)
            if isinstance(child, tuple)
            else self.conditions(child, search_query, inner)
            for child in node.children
        ]
        q = joined(query.Or if either else query.And, (part.q for part in parts))
        if node.negated:
            q = q and query.Not(q)
            return Parsed(None if required else q, q)
        if either:
            return Parsed(q, _either([part.filter for part in parts if part.q]))
        return Parsed(q, joined(query.And, (part.filter for part in parts)))

    def _lookup(
        self, lookup: tuple[str, str], value: Any, search_query: Any, required: bool
    ) -> Parsed:
        field, kind = lookup
        name = search_query.index_fieldname(field)
        is_content = name == self.stock.fieldname
        if kind == "in" and isinstance(value, Iterable) and not isinstance(value, str):
            values = (self._value(name, each, search_query) for each in value)
            q = joined(query.Or, values) or NOTHING
            return Parsed(q) if is_content else Parsed(None if required else q, q)
        if is_content:
            # A word with a field name is never expanded, and plain words are parsed faster.
            fragment = search_query.build_query_fragment("content", kind, value)
            return self.text(_BRACKETED.sub(r"\1", fragment))
        q = self.stock.parse(search_query.build_query_fragment(field, kind, value))
        q = NOTHING if q == query.NullQuery else q
        return Parsed(q, q)

    def _value(self, fieldname: str, value: Any, search_query: Any) -> query.Query | None:
        """Read one value of a list. The parser is slow on thousands, and trips on a quote."""
        word = search_query.as_word(value)
        node = syntax.WordNode(word) if word else qparser.PhrasePlugin.PhraseNode(str(value), 0)
        q = node.set_fieldname(fieldname).set_range(0, 0).query(self.stock)
        return None if q is None or (q := q.normalize()) == query.NullQuery else q

    def _restriction(self, q: query.Query) -> query.Query | None:
        """Return what a query demands of fields other than the document field."""
        names = {leaf.field() for leaf in q.leaves()}
        if names <= {self.stock.fieldname}:
            return None
        if self.stock.fieldname not in names or isinstance(q, query.Not):
            return q
        parts = [self._restriction(child) for child in q.children()]
        if isinstance(q, query.AndNot):
            return joined(query.And, [parts[0], parts[1] and query.Not(q.b)])
        if isinstance(q, query.AndMaybe):
            return parts[0]
        if isinstance(q, query.And | query.Require):
            return joined(query.And, parts)
        return _either(parts)


class _KeepEmptyFields(qparser.Plugin):
    """Make `team:()` and `team:the` match nothing. Whoosh would drop them from the query."""

    def __init__(self, stock: qparser.QueryParser) -> None:
        self.stock = stock

    def filters(self, parser: qparser.QueryParser) -> list[tuple[Any, int]]:
        return [(self._keep, 95)]  # Just before each field's name is joined to what follows it.

    def _keep(self, parser: qparser.QueryParser, group: Any) -> Any:
        for place, node in enumerate(group):
            if isinstance(node, syntax.GroupNode):
                self._keep(parser, node)
            elif isinstance(node, syntax.FieldnameNode) and self._is_empty(
                group[place : place + 2]
            ):
                group[place] = syntax.FieldnameNode(NOTHING.fieldname, node.original)
                group[place + 1] = syntax.WordNode(NOTHING.text).set_range(0, 0)
        return group

    def _is_empty(self, clause: list[Any]) -> bool:
        stock, name = self.stock, clause[0].fieldname
        if name == stock.fieldname or name not in stock.schema:
            return False
        q = stock.filterize(stock.group(deepcopy(clause))).query(stock)
        return len(clause) == 2 and (not q or q.normalize() == query.NullQuery)


def joined(kind: type, parts: Iterable[query.Query | None]) -> Any:
    """Return the AND or the OR of the parts that are not None."""
    given = [part for part in parts if part is not None]
    return kind(given) if len(given) > 1 else next(iter(given), None)


def _either(filters: list[query.Query | None]) -> query.Query | None:
    """Alternatives restrict a search only if each of them does."""
    return joined(query.Or, filters) if all(filters) else None
