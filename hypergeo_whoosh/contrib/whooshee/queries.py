"""The model query: from the index's hits to rows."""

from typing import Any

from sqlalchemy import Alias, Table, false, inspect
from sqlalchemy.sql import visitors
from sqlalchemy.sql.annotation import Annotated
from whoosh import qparser

from hypergeo_whoosh.contrib.whooshee.clauses import SearchingQuery
from hypergeo_whoosh.contrib.whooshee.searches import Search, completions, key_of
from hypergeo_whoosh.contrib.whooshee.sql import ReadOrWrite, among, as_keys, in_order
from hypergeo_whoosh.contrib.whooshee.whoosheers import KeyFilter, app_of, geo_of
from hypergeo_whoosh.errors import HypergeoError


class WhoosheeQuery(SearchingQuery):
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
        return self._add_search(Search(whoosheer, arguments, options, limit, order_by_relevance))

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
