"""Runs a query's searches when the query runs: only then are its filters and its page known.

SQLAlchemy has no public way to replace a clause of a query, so this file uses its attributes.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, Self

import flask_whooshee
from sqlalchemy import event, literal_column

from hypergeo_whoosh.contrib.whooshee.searches import Scope, Search
from hypergeo_whoosh.contrib.whooshee.sql import Keys, ReadOrWrite, among, in_order

# The parts of a query that shape its answer rather than choose its rows, with their defaults.
_PAGING: dict[str, Any] = {"_order_by_clauses": (), "_limit_clause": None, "_offset_clause": None}
_RESHAPING: dict[str, Any] = {
    "_group_by_clauses": (),
    "_having_criteria": (),
    "_distinct": False,
    "_distinct_on": (),
    "_for_update_arg": None,
}


class SearchingQuery(flask_whooshee.WhoosheeQuery):
    _searches: tuple[Search, ...] = ()

    def all(self) -> list[Any]:
        rows = self._sorted_in_python()
        return super().all() if rows is None else rows

    def __iter__(self) -> Iterator[Any]:
        rows = None if self.load_options._yield_per else self._sorted_in_python()
        return super().__iter__() if rows is None else iter(rows)

    def count(self) -> int:
        """A count has no use for the order, which is the costly part."""
        if self._searches and self._order_by_clauses and not self._is_paged():
            return self.order_by(None).count()
        return super().count()

    def _add_search(self, search: Search) -> Self:
        # `delete`, `update` and `whereclause` take this criterion as it is.
        keys = cache(lambda: search.keys(self._scope(search.column)))
        search.criterion = _matches(search, keys)
        rows = self.filter(search.criterion)
        if search.ranked:
            rows = rows.order_by(literal_column("NULL"))
            search.order = rows._order_by_clauses[-1]
        rows._searches += (search,)
        return rows

    def _with(self, **attributes: Any) -> Self:
        changed = self._clone()
        vars(changed).update(attributes)
        return changed

    def _scope(self, column: Any) -> Scope:
        """Return the rows that this query may see. A search of its own hides none."""
        criteria = self._where_criteria
        for search in self._searches:
            criteria = _replaced(criteria, search.criterion, [])
        rows = self._with(**_PAGING, **_RESHAPING, _where_criteria=criteria, _searches=())
        parts = self._where_criteria, self._setup_joins, self._with_options, self._params
        return Scope(rows, column, (*parts, self.session))

    def _is_paged(self) -> bool:
        return self._limit_clause is not None or self._offset_clause is not None

    def _follows(self, search: Search) -> bool:
        """Tell whether this query gives plain rows in the order of a search's hits."""
        return (
            self._searches == (search,)
            and search.ranked < 0
            and next(iter(self._order_by_clauses), False) is search.order
            and self.is_single_entity
            and not any(getattr(self, name) for name in _RESHAPING)
        )

    def _page_end(self, search: Search) -> int | None:
        """Return how many of the best hits this query can show, if it shows only the best."""
        limit = getattr(self._limit_clause, "value", None)
        offset = 0 if self._offset_clause is None else getattr(self._offset_clause, "value", None)
        if limit is None or offset is None or limit < 1 or not self._follows(search):
            return None
        return limit + max(offset, 0)

    def _sorted_in_python(self) -> list[Any] | None:
        """Sorting all the rows here is faster than telling SQL their order. None if it must be."""
        search = next(iter(self._searches), None)
        if not (search and self._follows(search) and len(self._order_by_clauses) == 1):
            return None
        if self._is_paged() or self.column_descriptions[0]["type"] is not search.column.class_:
            return None
        keys = search.keys(self._scope(search.column))
        ranks = {key: rank for rank, key in enumerate(keys)}

        def rank(row: Any) -> int:
            key = getattr(row, search.column.key)
            return ranks[key] if key in ranks else ranks.get(str(key), len(keys))

        return sorted(self.order_by(None)._with_keys(search, keys).all(), key=rank)

    def _with_keys(self, search: Search, keys: Keys) -> Self:
        """Put a search's keys and their order in the place of what stood for them."""
        order = []
        if any(term is search.order for term in self._order_by_clauses):
            order = in_order(search.column, keys if search.ranked < 0 else keys[: search.ranked])
        criterion = _matches(search, keys.copy)
        return self._with(
            _where_criteria=_replaced(self._where_criteria, search.criterion, [criterion]),
            _order_by_clauses=_replaced(self._order_by_clauses, search.order, order),
        )


@event.listens_for(SearchingQuery, "before_compile", retval=True, bake_ok=True)
def _run_searches(rows: SearchingQuery) -> SearchingQuery:
    asked = rows
    for search in asked._searches:
        # A search that has moved into a subquery ran then.
        if any(criterion is search.criterion for criterion in rows._where_criteria):
            keys = search.keys(asked._scope(search.column), asked._page_end(search))
            rows = rows._with_keys(search, keys)
    return rows


def _matches(search: Search, keys: Callable[[], Keys]) -> Any:
    """A statement that writes reaches only the rows that have the words as typed."""
    column = search.column
    return ReadOrWrite(among(column, keys), among(column, lambda: search.typed(keys())))


def _replaced(clauses: tuple[Any, ...], old: Any, new: list[Any]) -> tuple[Any, ...]:
    return tuple(each for clause in clauses for each in (new if clause is old else [clause]))
