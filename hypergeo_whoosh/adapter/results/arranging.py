"""Sort, collapse and group hits by their keys."""

from collections import defaultdict
from itertools import pairwise
from typing import Any

import numpy as np
from whoosh import sorting

from hypergeo_whoosh.adapter.results.keys import Keys
from hypergeo_whoosh.core.arrays import Bools, Ints

_STOCK_MAPS = sorting.OrderedList, sorting.UnorderedList, sorting.Count, sorting.Best


def first_sorted(codes: Ints, limit: int | None, reverse: bool) -> Ints:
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


def collapsed(groups: Keys, rank: Keys, limit: int) -> tuple[Ints, dict[Any, int]]:
    """Keep the first `limit` hits of each group, and those in none. Count what each group loses."""
    order, bounds = _runs(groups.codes, rank.codes)
    starts, sizes = bounds[:-1], np.diff(bounds)
    crowded = (sizes > limit).nonzero()[0]
    names = groups.names(order[starts[crowded]])
    named: Bools = np.array([bool(name) for name in names], bool)
    dropped = zip(names, (sizes[crowded] - limit).tolist(), strict=True)
    counts = defaultdict(int, {name: count for name, count in dropped if name})
    sizes_kept = sizes.copy()
    sizes_kept[crowded[named]] = limit
    return np.sort(order[np.arange(len(order)) < (starts + sizes_kept).repeat(sizes)]), counts


class _Groups(sorting.FacetMap):
    def __init__(self, groups: dict[Any, Any]) -> None:
        self.as_dict = groups.copy


def grouped(target: Any, owners: Ints, groups: Keys, docs: Ints, order: Keys) -> sorting.FacetMap:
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
