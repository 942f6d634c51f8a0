"""Score the words of a query: each with its relatives, as typed, and beside its neighbour."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hypergeo_whoosh.core.arrays import Ints
from hypergeo_whoosh.core.model.impacts import FULL
from hypergeo_whoosh.core.model.relatives import Grade
from hypergeo_whoosh.core.ranking.collection import Collection
from hypergeo_whoosh.core.ranking.dictionary import Dictionary, Entry
from hypergeo_whoosh.core.ranking.hits import Hits
from hypergeo_whoosh.core.ranking.slots import Run


class Sought(NamedTuple):
    """A word of a query in one field."""

    dictionary: Dictionary
    entry: Entry
    written: str  # As it was typed, in lower case.
    boost: float
    strength: float  # What its relatives score, where it does not occur itself, is scaled by this.
    reach: int  # The last grade that makes a hit, or `RANKS_ONLY`.
    stop: bool


RANKS_ONLY = -1


def as_free_text(words: list[Sought]) -> tuple[list[Sought], bool]:
    """Let stop words only rank, unless they are all there is, and tell whether a query is long.

    People read the count of a short query, but only the first pages of a long one, for which
    words of the same topic are hits too.
    """
    fields = Counter(word.dictionary for word in words if not word.stop)
    if not fields:
        return [word._replace(stop=False) for word in words], False
    long = max(fields.values()) >= words[0].dictionary.model.ranking.long_query
    reach = Grade.ASSOCIATE if long else Grade.RELATIVE
    return [Sought(*w[:5], RANKS_ONLY if w.stop else reach, w.stop) for w in words], long


def matching(collection: Collection, words: Sequence[Sought]) -> Ints:
    """Return the sorted documents that any of the words makes a hit."""
    runs: list[Run] = []
    for word in words:
        for slots, impacts, bounds, segment in word.entry.rows:
            end = bounds[word.reach + 1]
            runs.append((slots[:end], impacts[:end], 0, segment))
        if word.entry.word < 0:
            runs += [(docs, impacts, 0, segment) for docs, impacts, segment in word.entry.exact]
    return collection.slots.docs(runs)


def score(collection: Collection, words: Sequence[Sought]) -> Hits:
    """Return the hits of any of the words, which are in the order in which they were typed."""
    ranking = collection.model.ranking
    # A boost that all share must not change how passages are pooled.
    common = min(word.boost for word in words)
    hits: list[Run] = []
    beside: list[Run] = []
    whole: list[Run] = []
    previous: dict[Dictionary, tuple[Entry, float]] = {}
    for dictionary, entry, written, boost, strength, reach, stop in words:
        title = dictionary.is_title
        boost *= (ranking.title_weight if title else 1) / common
        if stop:
            boost *= ranking.title_stop if title else ranking.stop_weight
        idf = boost * entry.idf
        if last := previous.get(dictionary):
            weight = (ranking.title_pair if title else ranking.pair_weight) * (idf + last[1]) / 2
            whole += _pair(dictionary, last[0], entry, weight)
        previous[dictionary] = entry, idf
        if reach == RANKS_ONLY and not title:
            continue

        share = 1 if entry.word < 0 else ranking.title_form if title else ranking.form_share
        if share:
            target = whole if reach == RANKS_ONLY else hits
            target += [
                (docs, impacts, share * idf, segment) for docs, impacts, segment in entry.exact
            ]
        for docs, segment in dictionary.as_written(entry, written) if written else ():
            whole.append(
                (docs, np.full(len(docs), FULL, np.uint8), ranking.stranger_share * idf, segment)
            )
        weight = boost * entry.weight * (1 - share if entry.word >= 0 else 1 - ranking.form_share)
        for slots, impacts, bounds, segment in entry.rows:
            start, end = 0, bounds[reach + 1]
            if strength != 1 and (start := min(end, bounds[Grade.OWN + 1])):
                hits.append((slots[:start], impacts[:start], weight, segment))
            if start < end:
                hits.append((slots[start:end], impacts[start:end], weight * strength, segment))
            if end < len(slots):
                beside.append((slots[end:], impacts[end:], weight * strength, segment))
    return collection.slots.total(hits, beside, whole).scaled(common)


def _pair(dictionary: Dictionary, first: Entry, second: Entry, weight: float) -> list[Run]:
    runs = []
    for segment, numbers in enumerate(zip(first.numbers, second.numbers)):  # noqa: B905
        if (
            weight
            and min(numbers) >= 0
            and (found := dictionary.caches[segment].pairs.find(*numbers))
        ):
            runs.append((*found, weight, segment))
    return runs
