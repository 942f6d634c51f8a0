"""A delete removes what its query shows with `strength=0`, and rests on nothing that was learnt."""

from collections.abc import Iterator
from functools import wraps
from typing import Any

from whoosh import query, scoring, searching

from hypergeo_whoosh.adapter.index.segments import Segment, leaves_of
from hypergeo_whoosh.adapter.index.snapshot import Shared, Snapshot
from hypergeo_whoosh.adapter.internals.map_fields import MapField, on_the_maps
from hypergeo_whoosh.adapter.query.evaluator import Evaluator
from hypergeo_whoosh.adapter.query.tree import Seeds, exact, is_ours, parts
from hypergeo_whoosh.core.ranking.steering import Steering
from hypergeo_whoosh.errors import HypergeoError


def guard_deletes() -> None:
    """Send the deletes of queries with our parts in them to `doomed`. Others are left alone.

    Whoosh tells only the searcher that a query is for a delete. That searcher is the writer's own,
    and the query's root may be Whoosh's too, so there is no class of ours to put this in.
    """
    stock = searching.Searcher.docs_for_query

    @wraps(stock)
    def docs_for_query(searcher: Any, q: query.Query, for_deletion: bool = False) -> Iterator[int]:
        if for_deletion and is_ours(q):
            if type(typed := _as_typed(q, searcher)).deletion_docs is query.Query.deletion_docs:
                return doomed(typed, searcher)
            q = typed  # A nested query deletes whole groups.
        return stock(searcher, q, for_deletion)

    searching.Searcher.docs_for_query = docs_for_query


def doomed(q: query.Query, searcher: Any) -> Iterator[int]:
    """Return the documents that deleting by a query removes."""
    reader = searcher.reader()
    snapshot = Snapshot(reader, leaves_of(reader, lambda _: Segment("")), Shared(), Steering())
    hits = Evaluator(searcher, snapshot, scoring.BM25F(), snapshot.live)(_as_typed(q, searcher))
    return iter(snapshot.live.of(hits).docs.tolist())


def _as_typed(q: query.Query, searcher: Any) -> query.Query:
    schema = searcher.schema
    for part in parts(q):
        # An exported index really has the two fields.
        added = on_the_maps(part) and (
            part.fieldname not in schema or isinstance(schema[part.fieldname], MapField)
        )
        if added or isinstance(part, Seeds):
            raise HypergeoError(
                "Deleting by similarity or by the maps is unsafe. Search, and delete by number."
            )
    return exact(q)
