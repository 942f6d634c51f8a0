"""Score the words of a query: each with its relatives, as typed, and beside its neighbour."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hypergeo_whoosh.core.arrays import Ints, among
from hypergeo_whoosh.core.model.impacts import BM25, FULL
from hypergeo_whoosh.core.model.relatives import Grade
from hypergeo_whoosh.core.ranking.collection import Collection
from hypergeo_whoosh.core.ranking.dictionary import Dictionary, Entry
from hypergeo_whoosh.core.ranking.hits import Hits
from hypergeo_whoosh.core.ranking.slots import Run, Runs
from hypergeo_whoosh.core.settings import Ranking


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
# Times an impact, this is 1 for one occurrence in a text of the mean length.
_USUAL_IMPACT = BM25().k1 + 1
_OTHERWISE = 0.95
_FULL = np.broadcast_to(np.uint8(FULL), 2**31 - 1)  # As many as are needed, in no memory.


def as_free_text(words: list[Sought]) -> tuple[list[Sought], int]:
    """Let stop words only rank, unless they are all there is, and count the others.

    People read the count of a short query, but only the first pages of a long one, for which
    words of the same topic are hits too.
    """
    fields = [word.dictionary for word in words if not word.stop]
    if not fields:
        return [word._replace(stop=False) for word in words], 0
    count = max(map(fields.count, set(fields)))
    reach = Grade.ASSOCIATE if count >= fields[0].model.ranking.long_query else Grade.RELATIVE
    if reach == Grade.RELATIVE and len(fields) == len(words):
        return words, count
    return [Sought._make((*w[:5], RANKS_ONLY if w.stop else reach, w.stop)) for w in words], count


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
    fields: dict[Dictionary, list[Sought]] = {}
    for word in words:
        fields.setdefault(word.dictionary, []).append(word)
    # A boost that all share must not change how passages are pooled.
    common = min(word.boost for word in words)
    runs = Runs([], [], [], [])
    for dictionary, typed in fields.items():
        count = sum(not word.stop for word in typed) - ranking.short_query
        topical = min(1, max(0, count / max(1, ranking.long_query - ranking.short_query)))
        share = ranking.form_share + topical * (ranking.long_form_share - ranking.form_share)
        for word in typed:
            _add_word(runs, word, word.boost / common, share, ranking)
        if dictionary.is_title:
            topical, covered = 0, ranking.title_coverage
        else:
            covered = ranking.text_coverage * (1 - topical) * (len(typed) > 1)
        if covered:
            _add_coverage(runs, dictionary, typed, covered / common)
        paired = ranking.pair_weight + topical * (ranking.long_pair_weight - ranking.pair_weight)
        for first, second in pairwise(typed if paired else ()):
            if topical < 1 or not (first.stop or second.stop):
                weight = paired * min(first.boost, second.boost) / common
                _add_pair(runs, dictionary, first.entry, second.entry, weight)
    return collection.slots.total(runs).scaled(common)


def _add_word(runs: Runs, word: Sought, boost: float, share: float, ranking: Ranking) -> None:
    """`share` of its score is for the term as typed, and the rest for its word and relatives."""
    dictionary, entry, written, _, strength, reach, stop = word
    title, typed = dictionary.is_title, boost * entry.idf
    if stop:
        # Only the very word tells anything, and only in a title.
        typed *= ranking.title_stop_weight if title and not entry.glue else ranking.stop_weight
        boost *= ranking.stop_weight
    elif title:
        typed *= ranking.short_field_weight
        boost *= ranking.short_field_weight
    if reach == RANKS_ONLY:
        if title:
            runs.whole.extend((docs, impacts, typed, at) for docs, impacts, at in entry.exact)
        return
    if weight := typed if entry.word < 0 or stop else typed * share:
        for docs, impacts, segment in entry.exact:
            runs.matching.append((docs, impacts, weight, segment))
    if written:
        for docs, segment in dictionary.as_written(entry, written):
            runs.whole.append((docs, _FULL[: len(docs)], typed * ranking.stranger_share, segment))
    weight = boost * entry.weight * (1 - share)
    for slots, impacts, bounds, segment in entry.rows:
        start, end = 0, bounds[reach + 1]
        if strength == 1 and end == len(slots):
            runs.matching.append((slots, impacts, weight, segment))
            continue
        if strength != 1 and (start := bounds[Grade.OWN + 1]):
            runs.matching.append((slots[:start], impacts[:start], weight, segment))
        if start < end:
            runs.matching.append((slots[start:end], impacts[start:end], weight * strength, segment))
        if end < len(slots):
            runs.beside.append((slots[end:], impacts[end:], weight * strength, segment))


def _add_coverage(runs: Runs, dictionary: Dictionary, words: list[Sought], weight: float) -> None:
    """Reward a field for the share of the query that it has, more steeply than the sum does.

    In a title, each word counts by its impact, which falls as the title says more besides.
    """
    title = dictionary.is_title
    words = [
        word
        for word in words
        if word.entry.rarity and not (word.stop and (word.entry.glue or not title))
    ]
    if len(words) < (1 if title else 2):
        return
    whole = sum(word.entry.rarity * word.boost for word in words)
    unit = (_USUAL_IMPACT if title else 1) / FULL / whole
    shares: list[Run] = []
    for word in words:
        entry, share = word.entry, word.entry.rarity * word.boost * unit
        own = dictionary.as_written(entry, word.written) if title and word.written else []
        for docs, impacts, segment in entry.exact:
            if own:  # "Subscription" is not the title that "subscript" asks for.
                meant = next((each for each, at in own if at == segment), docs[:0])
                impacts = np.where(among(docs, meant), impacts, impacts // 2)
            shares.append((docs, impacts if title else _FULL[: len(docs)], share, segment))
        if entry.varied and not word.stop:
            # Another form or a stand-in covers the word too, if a little less.
            share *= _OTHERWISE / (_USUAL_IMPACT if title else 1) * min(1, word.strength)
            shares += [
                (docs, _FULL[: len(docs)], share, at) for docs, at in dictionary.others(entry)
            ]
    if shares:
        runs.steep.append((shares, 2 if title else 3, weight * whole))


def _add_pair(
    runs: Runs, dictionary: Dictionary, first: Entry, second: Entry, weight: float
) -> None:
    """A pair counts as a word of its own, with its own idf."""
    found, frequency = [], 0
    for segment, (a, b) in enumerate(zip(first.numbers, second.numbers)):  # noqa: B905
        if a >= 0 and b >= 0 and (pair := dictionary.caches[segment].pairs.find(a, b)):
            found.append((*pair, segment))
            frequency += len(pair[0])
    if found:
        weight *= dictionary.idf(frequency) * _USUAL_IMPACT / FULL
        runs.whole.extend((docs, impacts, weight, segment) for docs, impacts, segment in found)
