"""Score several terms as one word: in each document the best of them counts, not their sum."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hypergeo_whoosh.core.arrays import Ints, among, offsets
from hypergeo_whoosh.core.model.cache import GRADES
from hypergeo_whoosh.core.ranking.dictionary import Dictionary, Entry, Row

type _Part = tuple[Ints, Ints, float]  # Slots, their impacts, and what those are multiplied by.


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

    They all weigh what it does, or the rarest completion of a word would always win.
    """
    rows: dict[int, list[_Part]] = defaultdict(list)
    exact: dict[int, list[_Part]] = defaultdict(list)
    for terms, share in alternatives:
        other = look_up(terms[0])
        if len(terms) > 1:
            found = side_by_side(dictionary, [*map(look_up, terms)])
        else:
            found = other.exact
            for slots, impacts, bounds, segment in other.rows:
                rows[segment].append((slots[: bounds[1]], impacts[: bounds[1]], share))
        for docs, impacts, segment in found:
            exact[segment].append((docs, impacts, share))
            if len(terms) > 1 or other.word < 0:
                rows[segment].append((docs, impacts, share))
    if not (rows or exact):
        return entry

    for docs, impacts, segment in entry.exact:
        exact[segment].append((docs, impacts, 1))
    terms_own = [(*_best(dictionary, segment, exact[segment]), segment) for segment in exact]
    if entry.word < 0:  # Such a word is scored by its term alone.
        return entry._replace(held=True, exact=terms_own)
    merged = {row.segment: row for row in entry.rows}
    for segment, parts in rows.items():
        merged[segment] = _row(dictionary, segment, parts, merged.get(segment))
    return entry._replace(held=True, rows=[*merged.values()], exact=terms_own, spelt=[])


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


def _row(dictionary: Dictionary, segment: int, parts: list[_Part], row: Row | None) -> Row:
    """The word keeps its relatives, in the slots that have no alternative."""
    if row is None:
        slots, impacts = _best(dictionary, segment, parts)
        return Row(slots, impacts, [0, *[len(slots)] * GRADES], segment)
    own = row.bounds[1]
    slots, impacts = _best(dictionary, segment, [*parts, (row.slots[:own], row.impacts[:own], 1)])
    if own == len(row.slots):
        return Row(slots, impacts, [0, *[len(slots)] * GRADES], segment)
    kept = ~among(row.slots[own:], slots)
    counts = offsets(kept).data
    return Row(
        np.concatenate([slots, row.slots[own:][kept]]),
        np.concatenate([impacts, row.impacts[own:][kept]]),
        [0, *(len(slots) + counts[bound - own] for bound in row.bounds[1:])],
        segment,
    )


def _best(dictionary: Dictionary, segment: int, parts: list[_Part]) -> tuple[Ints, Ints]:
    slots, impacts, shares = zip(*parts)  # noqa: B905
    if shares == (1,):
        return slots[0], impacts[0]
    scores = np.array(shares, np.float32).repeat([*map(len, slots)]) * np.concatenate(impacts)
    best = np.zeros(len(dictionary.caches[segment].sizes), np.uint8)
    np.maximum.at(best, np.concatenate(slots, dtype=np.intp), np.ceil(scores).astype(np.uint8))
    found = best.astype(bool).nonzero()[0]
    return found.astype(slots[0].dtype), best.take(found)
