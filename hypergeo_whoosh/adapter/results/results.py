"""Turn hits into Whoosh's `Results`: ranked or sorted, collapsed, grouped, with matched terms."""

from collections import defaultdict
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from whoosh import query, searching, sorting

from hypergeo_whoosh.adapter.query.terms import record_matches
from hypergeo_whoosh.adapter.results.highlighting import Highlighter
from hypergeo_whoosh.adapter.results.keys import Keys, group_keys, sort_keys
from hypergeo_whoosh.core.arrays import Bools, Ints
from hypergeo_whoosh.core.ranking.hits import Allowed, Hits

_STOCK_MAPS = sorting.OrderedList, sorting.UnorderedList, sorting.Count, sorting.Best


class _Count:
    """What `Results` asks of a collector. A top ten need not pay for the count."""

    def __init__(self, hits: Hits, allowed: Allowed) -> None:
        self.hits, self.allowed = hits, allowed
        self.kept: Ints | None = None  # What is left after collapsing.

    @cached_property
    def passed(self) -> Ints:
        docs = self.hits.docs
        return docs if self.allowed.everything else docs[self.allowed(docs)]

    @property
    def docs(self) -> Ints:
        return self.passed if self.kept is None else self.kept

    def count(self) -> int:
        return len(self.docs)

    def all_ids(self) -> list[int]:
        return self.docs.tolist()

    def computes_count(self) -> bool:
        return True


class Results(searching.Results):
    def __init__(self, searcher: Any, q: query.Query, count: _Count) -> None:
        super().__init__(searcher, q, [], highlighter=True)
        del self.highlighter  # Most results are never highlighted, and making one takes a while.
        self.collector = count

    @cached_property
    def highlighter(self) -> Highlighter:
        return Highlighter()

    @property
    def filtered_count(self) -> int:
        return len(self.searcher.snapshot.live.of(self.collector.hits)) - len(self.collector.passed)

    def query_terms(self, expand: bool = False, fieldname: str | None = None) -> set[Any]:
        """Whoosh's highlighter asks for these once for each hit, and there are many."""
        known = self.__dict__.setdefault("_query_terms", {})
        if (expand, fieldname) not in known:
            known[expand, fieldname] = super().query_terms(expand, fieldname)
        return set(known[expand, fieldname])


def collect(
    searcher: Any,
    q: query.Query,
    hits: Hits,
    allowed: Allowed,
    limit: int | None = 10,
    sortedby: Any = None,
    reverse: bool = False,
    groupedby: Any = None,
    collapse: Any = None,
    collapse_limit: int = 1,
    collapse_order: Any = None,
    optimize: bool = True,
    terms: bool = False,
    maptype: Any = None,
    scored: bool = True,
) -> Results:
    """The options are those of Whoosh's `Searcher.collector`. Results are always exact."""
    if limit is not None and limit < 1:
        raise ValueError("limit must be >= 1")
    if searcher.weighting.use_final:
        docs, scores = hits.docs, hits.scores.astype(float)
        for slot in allowed(docs).nonzero()[0].tolist():
            scores[slot] = searcher.weighting.final(searcher, docs.item(slot), scores.item(slot))
        hits = Hits(docs, scores)
    results = Results(searcher, q, _Count(hits, allowed))
    if sortedby or groupedby or collapse or reverse or not scored:
        hits = allowed.of(hits)
        order = sort_keys(searcher, sortedby, hits) if sortedby else Keys.plain(-hits.scores)
        if collapse:
            rank = sort_keys(searcher, collapse_order, hits) if collapse_order else order
            _, groups = group_keys(searcher, sorting.MultiFacet.from_sortedby(collapse), hits)
            kept = _collapse(results, groups, rank, collapse_limit)
            hits, order = hits.where(kept), order.where(kept)
            results.collector.kept = hits.docs
        if groupedby:
            for name, facet in sorting.Facets.from_groupedby(groupedby).items():
                pairs = group_keys(searcher, facet, hits)
                results._facetmaps[name] = _group(facet.map(maptype), *pairs, hits.docs, order)
        if sortedby:
            first = _first(order.codes, limit, reverse)
            results.top_n = list(zip(order.at(first), hits.docs[first].tolist(), strict=True))
        elif scored:
            # As in Whoosh, grouping or reversing without a sort lifts the limit.
            results.top_n = _items(*hits.top(None if groupedby or reverse else limit))
            results.top_n = results.top_n[::-1] if reverse else results.top_n
        else:
            results.top_n = [(None, doc) for doc in hits.docs.tolist()]
    else:
        results.top_n = _items(*allowed.top(hits, limit))
    if terms:
        record_matches(results, searcher.snapshot)
    return results


def _items(docs: Ints, scores: Any) -> list[tuple[float, int]]:
    return list(zip(scores.tolist(), docs.tolist(), strict=True))


def _first(codes: Ints, limit: int | None, reverse: bool) -> Ints:
    """Return the hits with the lowest codes, or the highest. Reversing turns ties around too."""
    slots = np.arange(len(codes))
    if limit and limit < len(codes):
        cut = -limit if reverse else limit - 1
        edge = np.partition(codes, cut)[cut]
        slots = (codes >= edge if reverse else codes <= edge).nonzero()[0]
    return slots[codes[slots].argsort(kind="stable")[:: -1 if reverse else 1][:limit]]


def _runs(groups: Ints, within: Ints) -> tuple[Ints, Ints]:
    """Sort by group and then by `within`. Return that order, and where its groups start and end."""
    order = np.lexsort((within, groups))
    ordered = groups[order]
    changes = np.concatenate([[len(order) > 0], ordered[1:] != ordered[:-1]]).nonzero()[0]
    return order, np.append(changes, len(order))


def _collapse(results: Results, groups: Keys, rank: Keys, limit: int) -> Ints:
    """Return the first `limit` hits of each group, and all the hits that are in none."""
    order, bounds = _runs(groups.codes, rank.codes)
    starts, sizes = bounds[:-1], np.diff(bounds)
    crowded = (sizes > limit).nonzero()[0]
    names = groups.names(order[starts[crowded]])
    named: Bools = np.array([bool(name) for name in names], bool)
    dropped = zip(names, (sizes[crowded] - limit).tolist(), strict=True)
    results.collapsed_counts = defaultdict(int, {name: count for name, count in dropped if name})
    sizes_kept = sizes.copy()
    sizes_kept[crowded[named]] = limit
    return np.sort(order[np.arange(len(order)) < (starts + sizes_kept).repeat(sizes)])


class _Groups(sorting.FacetMap):
    def __init__(self, groups: dict[Any, Any]) -> None:
        self.as_dict = groups.copy


def _group(target: Any, owners: Ints, groups: Keys, docs: Ints, order: Keys) -> sorting.FacetMap:
    """Fill a facet map with (hit, group) pairs, or stand in for an empty one of Whoosh's own."""
    kind = type(target)
    if kind not in _STOCK_MAPS or target.as_dict():
        pairs = owners.argsort(kind="stable")
        slots = owners[pairs]
        for entry in zip(groups.names(pairs), docs[slots].tolist(), order.at(slots), strict=True):
            target.add(*entry)
        return target
    ranked = kind in (sorting.OrderedList, sorting.Best)
    pairs, bounds = _runs(groups.codes, order.codes[owners] if ranked else owners)
    firsts, members = pairs[bounds[:-1]], docs[owners[pairs]]
    if kind is sorting.Count:
        values = np.diff(bounds).tolist()
    elif kind is sorting.Best:
        values = members[bounds[:-1]].tolist()
    else:
        listed = members.tolist()
        values = [listed[first:last] for first, last in pairwise(bounds.tolist())]
    return _Groups(dict(zip(groups.names(firsts), values, strict=True)))
