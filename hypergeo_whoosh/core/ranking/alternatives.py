"""Score several terms as one word: in each document the best of them counts, not their sum."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hypergeo_whoosh.core.arrays import Ints, among, offsets
from hypergeo_whoosh.core.model.cache import GRADES
from hypergeo_whoosh.core.model.impacts import FULL
from hypergeo_whoosh.core.ranking.dictionary import Dictionary, Entry, Row

type _Part = tuple[Ints, Ints, float]  # Documents, their impacts, and what those are multiplied by.


class Alternative(NamedTuple):
    """A term that may be meant, or several that stand side by side. `share` is at most 1."""

    terms: tuple[str, ...]
    share: float = 1.0


def best_of(
    dictionary: Dictionary,
    entry: Entry,
    alternatives: Sequence[Alternative],
    look_up: Callable[[str], Entry],
) -> Entry:
    """Return `entry` with the documents of the alternatives, as if they had its own term.

    They share one idf, or the rarest completion of a word would always win.
    """
    found: dict[int, list[_Part]] = defaultdict(list)
    for terms, share in alternatives:
        if terms[1:]:
            for docs, impacts, segment in side_by_side(dictionary, [*map(look_up, terms)]):
                found[segment].append((docs, impacts, share))
            continue
        for segment, cache in enumerate(dictionary.caches):
            if (place := cache.terms.find(terms[0])) >= 0:
                found[segment].append((*cache.term_rows[place], share))
    if not found:
        return entry

    exact = {each[2]: each for each in entry.exact}
    rows = {row.segment: row for row in entry.rows}
    floor = dictionary.model.ranking.coverage_share
    for segment, parts in found.items():
        best = _best(parts, len(dictionary.caches[segment].sizes))
        own, impacts, _ = exact.get(segment) or (parts[0][0][:0], parts[0][1][:0], segment)
        # Where the term itself occurs, its word has a score already.
        impacts, best[own] = np.maximum(impacts, best.take(own)), 0
        if entry.word >= 0 and len(added := best.astype(bool).nonzero()[0]):
            covered = (best.take(added) * (1 - floor) + floor * FULL).astype(np.uint8)
            rows[segment] = _with_own(rows.get(segment), added, covered, len(best), segment)
        best[own] = impacts
        docs = best.astype(bool).nonzero()[0]
        exact[segment] = docs, best.take(docs), segment
    before, after = (
        sum(len(docs) for docs, _, _ in each) for each in (entry.exact, exact.values())
    )
    idf = entry.idf * dictionary.idf(after) / dictionary.idf(before)
    return entry._replace(
        held=True, rows=[*rows.values()], idf=idf, exact=[*exact.values()], spelt=[]
    )


def side_by_side(dictionary: Dictionary, entries: Sequence[Entry]) -> list[tuple[Ints, Ints, int]]:
    """Return the (documents, impacts, segment) in which each word follows the one before."""
    found = []
    for segment, cache in enumerate(dictionary.caches):
        numbers = [entry.numbers[segment] for entry in entries]
        if min(numbers) >= 0:
            pairs = [pair for each in pairwise(numbers) if (pair := cache.pairs.find(*each))]
            if len(pairs) == len(numbers) - 1:
                found.append((*reduce(_in_both, pairs), segment))
    return found


def _in_both(first: tuple[Ints, Ints], second: tuple[Ints, Ints]) -> tuple[Ints, Ints]:
    kept = among(first[0], second[0])
    return first[0][kept], first[1][kept]


def _best(parts: list[_Part], size: int) -> Ints:
    """Return the highest impact in each slot."""
    docs, impacts, shares = zip(*parts)  # noqa: B905
    best = np.zeros(size, np.uint8)
    if len(parts) == 1:
        best[docs[0]] = np.ceil(impacts[0] * np.float32(shares[0]))
        return best
    scores = np.array(shares, np.float32).repeat([*map(len, docs)]) * np.concatenate(impacts)
    np.maximum.at(best, np.concatenate(docs, dtype=np.intp), np.ceil(scores).astype(np.uint8))
    return best


def _with_own(row: Row | None, slots: Ints, impacts: Ints, size: int, segment: int) -> Row:
    """Count some slots among a word's own. It keeps its relatives in the others."""
    if row is None:
        return Row(slots, impacts, [0, *[len(slots)] * GRADES], segment)
    own = row.bounds[1]
    best: Ints = np.zeros(size, np.uint8)
    best[row.slots[:own]] = row.impacts[:own]
    best[slots] = np.maximum(impacts, best.take(slots))
    slots = best.astype(bool).nonzero()[0]
    if own == len(row.slots):
        return Row(slots, best[slots], [0, *[len(slots)] * GRADES], segment)
    kept = best.take(row.slots[own:]) == 0
    counts = offsets(kept).data
    return Row(
        np.concatenate([slots, row.slots[own:][kept]]),
        np.concatenate([best.take(slots), row.impacts[own:][kept]]),
        [0, *(len(slots) + counts[bound - own] for bound in row.bounds[1:])],
        segment,
    )
