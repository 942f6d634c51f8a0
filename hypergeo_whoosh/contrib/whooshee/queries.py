"""The model query: from the index's hits to rows."""

from typing import Any

import flask_whooshee
from sqlalchemy import Alias, Table, false, inspect
from sqlalchemy.sql import visitors
from sqlalchemy.sql.annotation import Annotated
from whoosh import qparser

from hypergeo_whoosh.contrib.whooshee.sql import among, in_order
from hypergeo_whoosh.contrib.whooshee.whoosheers import app_of, geo_of, stored_values
from hypergeo_whoosh.errors import HypergeoError


class WhoosheeQuery(flask_whooshee.WhoosheeQuery):
    def whooshee_search(
        self,
        search_string: str,
        group: type = qparser.OrGroup,
        whoosheer: Any = None,
        match_substrings: bool = True,
        limit: int | None = None,
        order_by_relevance: int = -1,
    ) -> WhoosheeQuery:
        """Search as Flask-Whooshee does, but by default with every row in order of relevance.

        Past the first ten, its own order would mix the typed words' hits with their relatives'.
        """
        whoosheer = whoosheer or self._whoosheer()
        name, column = _key(whoosheer)
        filter_first = limit is not None and self.whereclause is not None
        keys = whoosheer.search(
            search_string=search_string,
            values_of=name,
            group=group,
            match_substrings=match_substrings,
            limit=None if filter_first else limit,
        )
        if filter_first:
            keys = self._allowed(column, keys)[:limit]
        return self._rows(
            column, keys, keys if order_by_relevance < 0 else keys[:order_by_relevance]
        )

    def more_like_this(self, like: Any, limit: int = 10, whoosheer: Any = None) -> WhoosheeQuery:
        """Return this query's `limit` rows that are most like a row or a text, best first."""
        whoosheer = whoosheer or self._whoosheer()
        name, column = _key(whoosheer)
        with geo_of(whoosheer).searcher() as searcher:
            if isinstance(like, str):
                seed: dict[str, Any] = {"text": like}
            elif isinstance(like, column.class_):
                key = getattr(like, column.key)
                seed = {
                    "docnum": None if key is None else searcher.document_number(**{name: str(key)})
                }
                if seed["docnum"] is None:
                    return self.filter(false())
            else:
                raise HypergeoError(
                    f"Give more_like_this a {column.class_.__name__} or a text, not {like!r}."
                )

            def nearest(top: int, allowed: set[int] | None = None) -> list[Any]:
                hits = searcher.more_like(**seed, top=top, filter=allowed)
                return stored_values(searcher, name, [hit.docnum for hit in hits])

            # Most filters leave enough of the nearest rows, and then the table need not be read.
            keys = self._allowed(column, candidates := nearest(2 * limit))
            if len(keys) < limit and len(candidates) == 2 * limit:
                rows = self._keys(column)
                docnums = list(searcher.reader().all_doc_ids())
                indexed = zip(docnums, stored_values(searcher, name, docnums), strict=True)
                keys = nearest(limit, {docnum for docnum, key in indexed if str(key) in rows})
        return self._rows(column, keys[:limit], keys[:limit])

    def _whoosheer(self) -> Any:
        """Return the whoosheer of exactly the models that this query selects and joins."""
        joined: list[Any] = [
            node.entity_namespace
            for node in visitors.iterate(self.statement)
            if isinstance(node, Table | Alias) and isinstance(node, Annotated)  # By the ORM.
        ]
        selected = [column["entity"] for column in self.column_descriptions if column["entity"]]
        models = {inspect(entity).mapper.class_ for entity in selected + joined}
        for whoosheer in app_of(self).extensions["whooshee"]["whoosheers"]:
            if set(whoosheer.models) == models:
                return whoosheer
        names = ", ".join(sorted(model.__name__ for model in models))
        raise HypergeoError(f"No whoosheer has exactly the models {names}. Pass whoosheer=...")

    def _keys(self, column: Any) -> set[str]:
        """Return the keys of this query's rows, as text, which is how the index holds a UUID."""
        return {str(key) for (key,) in self.order_by(None).with_entities(column)}

    def _allowed(self, column: Any, keys: list[Any]) -> list[Any]:
        rows = self._rows(column, keys, [])._keys(column)
        return [key for key in keys if str(key) in rows]

    def _rows(self, column: Any, keys: list[Any], ranked: list[Any]) -> WhoosheeQuery:
        rows = self.filter(among(column, keys) if keys else false())
        return rows.order_by(*in_order(column, ranked)) if ranked else rows


def _key(whoosheer: Any) -> tuple[str, Any]:
    """Return the index's unique field, and the column whose values it holds."""
    for name, field in reversed(whoosheer.schema.items()):
        for model in whoosheer.models if field.unique else ():
            prefix = (
                "" if hasattr(whoosheer, "_is_model_whoosheer") else f"{model.__name__.lower()}_"
            )
            if name.startswith(prefix):
                return name, getattr(model, name.removeprefix(prefix))
    raise HypergeoError(f"{whoosheer.__name__} needs a unique field named <model>_<column>.")
