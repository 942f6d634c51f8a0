"""One segment, laid on a model: all that a search needs to know of its documents.

Scores add up in *slots*. Each document has one, numbered as the document is, and the passages of
long documents have the slots after those.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any
from zlib import crc32

import numpy as np

from hypergeo_whoosh.core.arrays import Ints, Rows
from hypergeo_whoosh.core.model.meanings import Encodings
from hypergeo_whoosh.core.model.model import Model
from hypergeo_whoosh.core.model.pairs import Pairs
from hypergeo_whoosh.core.model.relatives import Grade
from hypergeo_whoosh.core.model.sketches import Sketches
from hypergeo_whoosh.core.text import inflections
from hypergeo_whoosh.core.text.corpus import Tally
from hypergeo_whoosh.core.text.lexicon import Lexicon
from hypergeo_whoosh.core.text.spellings import Spellings

GRADES = len(Grade)
_LAYOUT = 2  # Raise it with any change to these classes, or to how `placing` fills them.
_MASK = (1 << 64) - 1


def recipe(model: Model) -> dict[str, Any]:
    """What a cache depends on, besides its model and its segment. With another, it is made anew."""
    ranking = model.ranking
    return {
        "layout": _LAYOUT,
        "inflections": inflections.RULES,
        "cutting": asdict(model.cutting),
        "impacts": [ranking.coverage_share, ranking.weak_coverage, ranking.min_evidence],
        "titles": sorted(model.titles),
    }


def term_hash(term: str) -> int:
    """64 bits, so that sums of them tell sets of terms apart."""
    return (crc32(term.encode(errors="replace")) + 1) ** 3 * 0x9E3779B97F4A7C15 & _MASK


def term_hashes(terms: Iterable[str]) -> Ints:
    return np.fromiter(map(term_hash, terms), np.uint64)


@dataclass(frozen=True)
class Titles:
    """The documents, sorted by the sum of the hashes of their titles' distinct terms."""

    sums: Ints
    docs: Ints

    @classmethod
    def of(cls, tally: Tally, is_title: bool) -> Titles:
        sums = np.zeros(tally.plain.shape[1] * is_title, np.uint64)
        if is_title:
            entries = tally.plain.tocoo()
            np.add.at(sums, entries.col, term_hashes(tally.terms)[entries.row])
        order = sums.argsort(kind="stable")
        return cls(sums[order], order.astype(np.int32))

    def find(self, terms: set[str]) -> Ints:
        """Return the documents whose title has these terms and no other."""
        wanted, sums = sum(map(term_hash, terms)) & _MASK, self.sums.data
        first = bisect_left(sums, wanted)
        return self.docs[first : bisect_right(sums, wanted, first)]


@dataclass(frozen=True)
class FieldCache:
    terms: Lexicon  # Sorted.
    term_rows: Rows  # For each term: documents, and its impact in each as a whole.
    words: Ints  # Sorted: those that occur here, or have a relative that does.
    word_rows: Rows  # For each of `words` and then each grade: slots and impacts.
    pairs: Pairs  # It numbers a word by its place in `words`, and an unknown term after those.
    titles: Titles
    spellings: Spellings
    sizes: Ints  # The terms in each slot.
    contents: Rows  # For each document: its words and their weights.
    new_forms: tuple[str, ...]  # Inflections of known words that training never saw.

    @cached_property
    def _words(self) -> memoryview:
        return self.words.data

    def place_of(self, word: int) -> int:
        """Return a word's place in `words`, or -1."""
        words = self._words
        place = bisect_left(words, word)
        return place if place < len(words) and words[place] == word else -1

    def docs(self, term: str) -> Ints:
        """Return the sorted documents that have a term."""
        place = self.terms.find(term)
        return self.term_rows[place][0] if place >= 0 else self.term_rows.ids[:0]

    def own(self, word: int) -> tuple[Ints, Ints]:
        """Return the slots in which a word itself occurs, and its impacts there."""
        place = self.place_of(word)
        rows = self.word_rows
        return rows[place * GRADES] if place >= 0 else (rows.ids[:0], rows.values[:0])


@dataclass(frozen=True)
class Cache:
    fields: tuple[FieldCache, ...]
    owners: Ints  # The document of each slot that is a passage's.
    sketches: Sketches
    digests: Ints  # Equal for documents with the same text, and 0 for those with none.
    nodes: Ints  # Each document's node on the document map.
    members: Ints  # The documents in node order,
    member_starts: Ints  # and where each node's begin.
    categories: Ints  # Each document's weightiest word category, or -1.
    encodings: Encodings  # Empty, unless an encoder taught the model.

    @cached_property
    def slot_docs(self) -> Ints:
        """Each slot's document."""
        return np.concatenate([np.arange(len(self.nodes), dtype=np.int32), self.owners])
