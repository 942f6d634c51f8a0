"""The words of a collection. A word is the terms that differ only in inflection."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from hypergeo_whoosh.core.arrays import Floats, Ints, Sparse, offsets, ranges, selection
from hypergeo_whoosh.core.settings import Training
from hypergeo_whoosh.core.text.corpus import Part
from hypergeo_whoosh.core.text.inflections import stem_key, word_key
from hypergeo_whoosh.core.text.lexicon import Lexicon


@dataclass(frozen=True)
class Vocabulary:
    """Words below `mapped` have vectors. Terms are in word order, each word's commonest first."""

    keys: Lexicon
    terms: Lexicon
    words: Ints  # Each term's word.
    firsts: Ints  # Each word's first term.
    mapped: int
    idf: Floats
    burstiness: Floats  # How much more than by chance it repeats where it occurs; 1 is usual.
    salience: Floats  # What it says of a document's topic; zero for a stop word.

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def _views(self) -> tuple[memoryview, memoryview]:
        return self.words.data, self.firsts.data

    def find(self, term: str, stemmed: bool) -> int:
        """Return a term's word, or -1. An inflection that training never saw is found too."""
        number = self.terms.find(term)
        return self._views[0][number] if number >= 0 else self.keys.find(key_of(term, stemmed))

    def find_all(self, terms: Sequence[str], stemmed: bool) -> Ints:
        return np.array([self.find(term, stemmed) for term in terms], np.int32)

    def inflects(self, word: int) -> bool:
        firsts = self._views[1]
        return firsts[word + 1] - firsts[word] > 1

    def forms(self, word: int) -> list[str]:
        firsts = self._views[1]
        return [self.terms[number] for number in range(firsts[word], firsts[word + 1])]


def key_of(term: str, stemmed: bool) -> str:
    """Return the string that a term shares with its other inflections."""
    if len(term) > 50:  # A code or a sequence: it has no inflections, and seeking them is slow.
        return term
    return stem_key(term) if stemmed else word_key(term)


def learn_vocabulary(
    parts: Sequence[Part], stemmed: Sequence[bool], stop_terms: Collection[str], settings: Training
) -> tuple[Vocabulary, Sparse]:
    """Return the vocabulary, and the (contexts, mapped words) frequencies to learn from."""
    terms, keys, words, occurrences = _words(parts, stemmed)
    word_of = dict(zip(terms, words.tolist(), strict=True))
    contexts = scipy.sparse.vstack([_contexts(part, word_of, len(keys)) for part in parts], "csr")
    count = max(1, int(np.count_nonzero(np.diff(contexts.indptr))))
    frequencies = np.bincount(contexts.indices, minlength=len(keys))

    # A word is judged by its commonest term: "can" is a stop word, whatever "cans" is.
    by_use = (-occurrences).argsort(kind="stable")
    heads = by_use[np.unique(words[by_use], return_index=True)[1]]
    stop = np.array([terms[head] in stop_terms for head in heads.tolist()])
    stop &= not stop.all()

    # Scattered at random, a word's occurrences would reach this many contexts.
    totals = np.bincount(words, occurrences)
    burst = (count * -np.expm1(-totals / count) + 3.6) / (frequencies + 3)
    burst /= np.average(burst, weights=totals * ~stop)
    idf = np.log(count / (frequencies + 1)) + 1
    salience = np.log((count + 1) / (frequencies + 0.5)) * ~stop

    standing = np.where(stop | (totals < settings.min_occurrences), 0, frequencies)
    order = (-standing).argsort(kind="stable")
    least = settings.min_frequency if count >= settings.min_documents else 1
    needed = min(least, int(standing.max()))
    mapped = max(1, min(settings.max_words, int((standing >= needed).sum())))
    words = order.argsort()[words]
    term_order = by_use[words[by_use].argsort(kind="stable")]
    vocabulary = Vocabulary(
        Lexicon.of(keys[word] for word in order.tolist()),
        Lexicon.of(terms[term] for term in term_order.tolist()),
        words[term_order].astype(np.int32),
        offsets(np.bincount(words)),
        mapped,
        *(values[order].astype(np.float32) for values in (idf, burst, salience)),
    )
    return vocabulary, contexts[:, order[:mapped]]


def _words(
    parts: Sequence[Part], stemmed: Sequence[bool]
) -> tuple[list[str], list[str], Ints, Floats]:
    """Return the terms, the words' keys, each term's word and how often it occurs."""
    counts: dict[str, float] = {}
    stems: set[str] = set()
    for part in parts:
        for tally, is_stemmed in zip(part.tallies, stemmed, strict=True):
            for term, count in zip(tally.terms, tally.occurrences.tolist(), strict=True):
                if count > 0:
                    counts[term] = counts.get(term, 0) + count
            stems.update(tally.terms if is_stemmed else ())
    terms = sorted(counts)  # The model does not depend on how the index is cut into segments.
    keys: dict[str, int] = {}
    words = [keys.setdefault(key_of(term, term in stems), len(keys)) for term in terms]
    return terms, list(keys), np.array(words), np.array([counts[term] for term in terms])


def _contexts(part: Part, word_of: dict[str, int], size: int) -> Sparse:
    starts = offsets(part.context_counts)
    total = scipy.sparse.csr_array((starts[-1], size), dtype=np.float32)
    for tally in part.tallies:
        passages = tally.passages
        targets = ranges(starts[:-1], passages.counts)
        targets[~part.learnable[passages.docs]] = -1
        words = selection(np.array([word_of.get(term, -1) for term in tally.terms]), size)
        total += selection(targets, starts[-1]).T.tocsr() @ (tally.matrix.T.tocsr() @ words)
    return total
