"""Every kind of `filter` and `mask`, as one `Allowed`. An empty filter allows nothing."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np
from whoosh import collectors, query, scoring, searching
from whoosh.reading import SegmentReader

from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.query.evaluator import Evaluator
from hypergeo_whoosh.adapter.query.queries import Expanded
from hypergeo_whoosh.adapter.query.tree import exact
from hypergeo_whoosh.core.arrays import Ints
from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.errors import HypergeoError

_LISTED = 2000  # A larger set is asked about the documents that matter, instead of being read.


def allowed_by(searcher: Any, snapshot: Snapshot, filter: Any, mask: Any) -> Allowed:
    allowed, filter = (filter, None) if isinstance(filter, Allowed) else (snapshot.live, filter)
    for given, wanted in (filter, True), (mask, False):
        if given is None:
            continue
        found = _resolve(searcher, snapshot, given)
        if isinstance(found, np.ndarray):
            allowed = allowed.only(found) if wanted else allowed.without(found)
        else:
            test = found if wanted else lambda doc, found=found: not found(doc)
            allowed = Allowed(allowed.size, allowed.mask, [*allowed.tests, test])
    return allowed


class HeldCollector(collectors.WrappingCollector):
    """Filters the query itself, so that no other collector ever sees a forbidden document.

    Whoosh's `FilterCollector` lets everything through if it is empty, or if another wraps it.
    """

    def __init__(self, child: collectors.Collector, allowed: Allowed) -> None:
        self.child, self.allowed = child, allowed

    def prepare(self, top_searcher: Any, q: query.Query, context: Any) -> None:
        self.q, held = q, Expanded(q)
        held.allowed = self.allowed
        self.child.prepare(top_searcher, held, context)

    def collect_matches(self) -> None:
        self.child.collect_matches()

    def results(self) -> searching.Results:
        results = self.child.results()
        results.q = self.q
        return results


def _resolve(searcher: Any, snapshot: Snapshot, given: Any) -> Ints | Callable[[int], object]:
    """Return the documents that a filter names, or a test for them."""
    if isinstance(given, query.Query):
        return Evaluator(searcher, snapshot, scoring.BM25F(), snapshot.live)(exact(given)).docs
    if isinstance(given, searching.ResultsPage):
        given = given.results
    if isinstance(given, searching.Results):
        _check_numbering(given.searcher.reader(), snapshot)
        given = given.docs()
    if isinstance(given, set | frozenset) and len(given) > _LISTED:
        _numbers([next(iter(given))], snapshot.size)  # A mask of stored ids would hide nothing.
        return given.__contains__
    if isinstance(given, set | frozenset | list | tuple | range | np.ndarray):
        return _numbers(given, snapshot.size)
    if hasattr(given, "__contains__") and not isinstance(given, str | bytes | dict):
        return given.__contains__
    if callable(given):
        return lambda doc: given(searcher.stored_fields(doc))
    raise HypergeoError(
        f"A {type(given).__name__} cannot be a filter or a mask. Give a query, Results, "
        "a set of document numbers, or a function of a document's stored fields."
    )


def _check_numbering(reader: Any, snapshot: Snapshot) -> None:
    """Documents keep their numbers only while segments are added at the end."""
    if reader is snapshot.reader:
        return
    theirs, ours = (
        [
            (leaf.segment().segment_id(), start)
            for leaf, start in each.leaf_readers()
            if isinstance(leaf, SegmentReader)
        ]
        for each in (reader, snapshot.reader)
    )
    if any(a != b for a, b in zip(theirs, ours, strict=False)):
        raise HypergeoError(
            "These Results cannot be a filter or a mask: the documents have been renumbered since. "
            "Search again with this searcher, or give the query itself."
        )


def _numbers(given: Collection[Any], size: int) -> Ints:
    docs = np.array(given if isinstance(given, np.ndarray) else list(given))
    if len(docs) and (docs.dtype.kind not in "iu" or docs.ndim != 1):
        raise HypergeoError("A filter or mask must hold document numbers, such as hit.docnum.")
    return docs[(docs >= 0) & (docs < size)].astype(int)
