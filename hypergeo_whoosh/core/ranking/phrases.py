"""Let a pinned phrase stand in for a typed word, in the documents that have it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hypergeo_whoosh.core.arrays import Ints, among, offsets
from hypergeo_whoosh.core.model.cache import GRADES
from hypergeo_whoosh.core.model.impacts import BM25, Evidence, coverage, impacts, soften
from hypergeo_whoosh.core.model.relatives import Grade
from hypergeo_whoosh.core.ranking.dictionary import Dictionary, Entry, Row
from hypergeo_whoosh.core.ranking.scoring import Sought

_TYPED_SHARE = 0.75

# For each word: how many positions after the first it stands, and its terms.
type Pattern = tuple[tuple[int, tuple[str, ...]], ...]


@dataclass(frozen=True, eq=False)
class Phrase:
    """What is pinned to a typed word or phrase, as one field has it."""

    text: str
    weight: float
    typed: list[Phrase] | None  # If it stands for several words: those, as the field has them.
    pattern: Pattern
    rarest: tuple[str, ...]  # The terms of its rarest word.
    counts: list[tuple[Ints, Ints]]  # For each segment: its documents, and their uses of it.
    docs: Ints  # All of those, in the numbers of the whole index.

    @property
    def terms(self) -> list[str]:
        return [term for _, terms in self.pattern for term in terms]


def with_phrases(word: Sought, phrases: Sequence[Phrase], bm25: BM25) -> Entry:
    """Return a word's entry with some phrases among its stand-ins."""
    dictionary, entry = word.dictionary, word.entry
    rows, ranking = {row.segment: row for row in entry.rows}, dictionary.model.ranking
    exact = list(entry.exact)
    for segment, cache in enumerate(dictionary.caches):
        held = [phrase for phrase in phrases if len(phrase.counts[segment][0])]
        if parts := [_evidence(dictionary, phrase, segment) for phrase in held]:
            slots, soft, grades = soften(parts)
            damping = bm25.damping(cache.sizes.take(slots), dictionary.field.passage_size)
            scores = impacts(soft, damping, coverage(grades, ranking), 1 - ranking.coverage_share)
            row = rows.get(segment) or Row(slots[:0], scores[:0], [0] * (GRADES + 1), segment)
            rows[segment] = _merged(row, slots, scores)
        if found := _as_typed(word, held, bm25, segment):
            exact.append(found)
    return entry._replace(rows=[rows[segment] for segment in sorted(rows)], exact=exact)


def _as_typed(
    word: Sought, phrases: list[Phrase], bm25: BM25, segment: int
) -> tuple[Ints, Ints, int] | None:
    """Let the synonym of "bedside table" beat a text that only says "table", however often.

    It earns part of the score of the very term, and so does "bedside tables", which must beat it.
    """
    several = [phrase for phrase in phrases if phrase.typed is not None]
    if not several:
        return None
    typed = dict.fromkeys(each for phrase in several for each in phrase.typed or ())
    parts = [_in_documents(phrase, segment, Grade.STAND_IN) for phrase in several]
    docs, soft, _ = soften(parts + [_in_documents(each, segment, Grade.OWN) for each in typed])
    dictionary = word.dictionary
    damping = bm25.damping(dictionary.caches[segment].sizes.take(docs), dictionary.field.length)
    scores = impacts(soft, damping, share=_TYPED_SHARE * min(1, word.strength))
    holders = next((own for own, _, at in word.entry.exact if at == segment), docs[:0])
    missing = ~among(docs, holders)
    return docs[missing], scores[missing], segment


def _in_documents(phrase: Phrase, segment: int, grade: Grade) -> Evidence:
    docs, counts = phrase.counts[segment]
    return Evidence.of(docs, phrase.weight * counts, grade)


def _evidence(dictionary: Dictionary, phrase: Phrase, segment: int) -> Evidence:
    """Of a long document, take passages with the rarest word: one for each use of the phrase."""
    docs, counts = phrase.counts[segment]
    whole = dictionary.collection.caches[segment]
    if not len(whole.owners) or (word := dictionary.thesaurus.word(phrase.rarest[0])) < 0:
        return _in_documents(phrase, segment, Grade.STAND_IN)
    slots = dictionary.caches[segment].own(word)[0]
    slots = slots[among(whole.slot_docs.take(slots), docs)]
    slots = slots[whole.slot_docs.take(slots).argsort(kind="stable")]
    owners = docs.searchsorted(whole.slot_docs.take(slots))
    kept = np.arange(len(slots)) - owners.searchsorted(owners) < counts[owners]
    slots, owners = slots[kept], owners[kept]
    frequencies = counts[owners] / np.bincount(owners)[owners]
    return Evidence.of(slots.astype(np.intp), phrase.weight * frequencies, Grade.STAND_IN)


def _merged(row: Row, slots: Ints, scores: Ints) -> Row:
    """Each slot keeps its best grade, and its best impact in that grade."""
    grades = np.arange(GRADES).repeat(np.diff(row.bounds))
    grades = np.concatenate([grades, np.full(len(slots), Grade.STAND_IN)])
    slots, scores = np.concatenate([row.slots, slots]), np.concatenate([row.impacts, scores])
    best_first = np.lexsort((-scores.astype(int), grades))
    kept = best_first[np.unique(slots[best_first], return_index=True)[1]]
    kept = kept[grades[kept].argsort(kind="stable")]
    bounds = offsets(np.bincount(grades[kept], minlength=GRADES)).tolist()
    return Row(slots[kept], scores[kept], bounds, row.segment)
