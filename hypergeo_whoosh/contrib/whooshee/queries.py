"""The model query: from the index's hits to rows.

A search runs when its query does, since only then are all the filters and the page's size known.
SQLAlchemy has no public way to replace a clause of a query, so this file uses its attributes.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import flask_whooshee
from sqlalchemy import Alias, Table, event, false, inspect, literal_column
from sqlalchemy.sql import visitors
from sqlalchemy.sql.annotation import Annotated
from whoosh import qparser

from hypergeo_whoosh.contrib.whooshee.searches import Scope, Search, completions, key_of
from hypergeo_whoosh.contrib.whooshee.sql import Keys, ReadOrWrite, among, as_keys, in_order
from hypergeo_whoosh.contrib.whooshee.whoosheers import KeyFilter, app_of, geo_of
from hypergeo_whoosh.errors import HypergeoError

# The parts of a query that shape its answer rather than choose its rows, with their defaults.
_PAGING: dict[str, Any] = {"_order_by_clauses": (), "_limit_clause": None, "_offset_clause": None}
_RESHAPING: dict[str, Any] = {
    "_group_by_clauses": (),
    "_having_criteria": (),
    "_distinct": False,
    "_distinct_on": (),
    "_for_update_arg": None,
}


class WhoosheeQuery(flask_whooshee.WhoosheeQuery):
    _searches: tuple[Search, ...] = ()

    def whooshee_search(
        self,
        search_string: str,
        group: type = qparser.OrGroup,
        whoosheer: Any = None,
        match_substrings: bool = True,
        limit: int | None = None,
        order_by_relevance: int = -1,
        *,
        typos: bool | None = None,
        prefix: bool = False,
    ) -> WhoosheeQuery:
        """Search as Flask-Whooshee does, but by default with every row in order of relevance.

        Past the first ten, its own order would mix the typed words' hits with their relatives'.
        With `prefix`, the last word may be unfinished.
        """
        whoosheer = whoosheer or self._whoosheer()
        whoosheer.prep_search_string(search_string, match_substrings)  # Refuses a short text now.
        if limit is not None and limit < 1:
            raise ValueError("limit must be >= 1")
        arguments = {"search_string": search_string, "group": group}
        arguments["match_substrings"] = match_substrings
        options = {"prefix": prefix and not search_string[-1:].isspace()}
        options |= {} if typos is None else {"typos": typos}
        search = Search(whoosheer, arguments, options, limit, order_by_relevance)
        # `delete`, `update` and `whereclause` take this criterion as it is.
        keys = cache(lambda: search.keys(self._scope(search.column)))
        search.criterion = _matches(search, keys)
        rows = self.filter(search.criterion)
        if order_by_relevance:
            rows = rows.order_by(literal_column("NULL"))
            search.order = rows._order_by_clauses[-1]
        rows._searches += (search,)
        return rows

    @property
    def corrected(self) -> str | None:
        """The text of the last search as it is searched, or None if no word of it is respelt."""
        search = self._searches[-1] if self._searches else None
        return None if search is None else search.corrected(self._scope(search.column))

    def complete(self, text: str, limit: int = 10, whoosheer: Any = None) -> list[str]:
        """Return the likeliest ways to finish a text, from this query's rows alone."""
        whoosheer = whoosheer or self._whoosheer()
        return completions(whoosheer, self._scope(key_of(whoosheer)[1]), text, limit)

    def more_like_this(self, like: Any, limit: int = 10, whoosheer: Any = None) -> WhoosheeQuery:
        """Return this query's `limit` rows that are most like a row or a text, best first."""
        whoosheer = whoosheer or self._whoosheer()
        name, column = key_of(whoosheer)
        scope = self._scope(column)
        with geo_of(whoosheer).searcher() as searcher:
            if isinstance(like, str):
                seed: dict[str, Any] = {"text": like}
            elif isinstance(like, column.class_):
                key = getattr(like, column.key)
                docnum = None if key is None else searcher.document_number(**{name: str(key)})
                if docnum is None:
                    return self.filter(false())
                seed = {"docnum": docnum}
            else:
                raise HypergeoError(
                    f"Give more_like_this a {column.class_.__name__} or a text, not {like!r}."
                )

            def nearest(top: int, allowed: KeyFilter | None = None) -> list[Any]:
                hits = searcher.more_like(**seed, top=top, filter=allowed, any_seed=True)
                return searcher.values(name, [hit.docnum for hit in hits])

            # Most filters leave enough of the nearest rows, and then the table need not be read.
            # A text's words may be those of hidden rows, which only the whole filter can tell.
            candidates = [] if "text" in seed else nearest(2 * limit)
            values = list(filter(scope.visible(candidates), candidates))
            if "text" in seed or len(values) < limit == len(candidates) / 2:
                values = nearest(limit, KeyFilter(searcher, name, scope.visible()))
        keys = as_keys(column, values[:limit])
        return self.filter(ReadOrWrite(among(column, keys))).order_by(*in_order(column, keys))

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

    def _whoosheer(self) -> Any:
        """Return the whoosheer of exactly the models that this query selects and joins."""
        joined: list[Any] = [
            node.entity_namespace
            for node in visitors.iterate(self._with(_searches=()).statement)
            if isinstance(node, Table | Alias) and isinstance(node, Annotated)  # By the ORM.
        ]
        selected = [column["entity"] for column in self.column_descriptions if column["entity"]]
        models = {inspect(entity).mapper.class_ for entity in selected + joined}
        for whoosheer in app_of(self).extensions["whooshee"]["whoosheers"]:
            if set(whoosheer.models) == models:
                return whoosheer
        names = ", ".join(sorted(model.__name__ for model in models))
        raise HypergeoError(f"No whoosheer has exactly the models {names}. Pass whoosheer=...")

    def _with(self, **attributes: Any) -> WhoosheeQuery:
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

    def _with_keys(self, search: Search, keys: Keys) -> WhoosheeQuery:
        """Put a search's keys and their order in the place of what stood for them."""
        order = []
        if any(term is search.order for term in self._order_by_clauses):
            order = in_order(search.column, keys if search.ranked < 0 else keys[: search.ranked])
        criterion = _matches(search, keys.copy)
        return self._with(
            _where_criteria=_replaced(self._where_criteria, search.criterion, [criterion]),
            _order_by_clauses=_replaced(self._order_by_clauses, search.order, order),
        )


@event.listens_for(WhoosheeQuery, "before_compile", retval=True, bake_ok=True)
def _run_searches(rows: WhoosheeQuery) -> WhoosheeQuery:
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
