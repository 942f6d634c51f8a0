"""Word vectors from the order of words: bigram contexts, and the word-context learning rule."""

from collections.abc import Sequence

import numpy as np
import scipy

from hypergeo_whoosh.core.arrays import Floats, Ints, Matrix, Sparse, unit
from hypergeo_whoosh.core.settings import Training
from hypergeo_whoosh.core.text.corpus import Part
from hypergeo_whoosh.core.text.vocabulary import Vocabulary
from hypergeo_whoosh.errors import HypergeoError


class WordOrder:
    """The mapped words to learn from, in reading order. `texts` tells which share a field value."""

    def __init__(self, words: Ints, texts: Ints, size: int) -> None:
        self.words, self.texts, self.size = words, texts, size

    @classmethod
    def of(
        cls, parts: Sequence[Part], stemmed: Sequence[bool], vocabulary: Vocabulary
    ) -> WordOrder:
        words, texts, first = [], [], 0
        for part in parts:
            for tally, is_stemmed in zip(part.tallies, stemmed, strict=True):
                if tally.passages.positional:
                    of_terms = vocabulary.find_all(tally.terms, is_stemmed)
                    numbers, docs = np.append(of_terms, [-1])[tally.text.terms], tally.text.docs()
                    kept = (numbers >= 0) & (numbers < vocabulary.mapped) & part.learnable[docs]
                    words.append(numbers[kept])
                    texts.append(docs[kept] + first)
                    first += len(part.learnable)
        if not words:
            raise HypergeoError(
                "These word vectors need the order of words, and the fields keep no positions. "
                "Index them with phrase=True, or set word_vectors to 'latent'."
            )
        return cls(np.concatenate(words), np.concatenate(texts), vocabulary.mapped)

    def pairs(self, distance: int) -> Sparse:
        """Count at [l, i] how often word l comes `distance` places before word i."""
        together = self.texts[:-distance] == self.texts[distance:]
        before, after = self.words[:-distance][together], self.words[distance:][together]
        return scipy.sparse.csr_array(
            (np.ones(len(before), np.float32), (before, after)), (self.size,) * 2
        )

    def counts(self) -> Ints:
        return np.bincount(self.words, minlength=self.size)


def preceding_contexts(text: WordOrder) -> Sparse:
    """Return (words, words): what comes before each word (Hypergeo, eq. 3.1)."""
    return _per(text.counts()) @ text.pairs(1).T


def surrounding_contexts(text: WordOrder, epsilon: float) -> Sparse:
    """Return (words, 3 × words): what comes before, the word, what follows (Hypergeo, eq. 3.2)."""
    pairs = text.pairs(1)
    pairs = pairs - scipy.sparse.diags_array(pairs.diagonal())
    itself = scipy.sparse.diags_array(np.full(text.size, epsilon, np.float32))
    return _per(text.counts()) @ scipy.sparse.hstack([pairs.T, itself, pairs], "csr")


def random_projection(contexts: Sparse, dimensions: int, rng: np.random.Generator) -> Matrix:
    """Map each coordinate to a random direction of unit length (Hypergeo, eq. 3.3)."""
    return contexts @ unit(rng.standard_normal((contexts.shape[1], dimensions), np.float32))


def learn_contexts(
    vectors: Matrix, text: WordOrder, documents: Sparse, settings: Training
) -> Matrix:
    """Draw words towards their neighbours and their documents (Mehrad, figure 2).

    `documents` is (documents, words) counts. An epoch's adjustments are applied together.
    """
    pull = scipy.sparse.csr_array((text.size, text.size), dtype=np.float32)
    updates = np.zeros(text.size)
    for distance in range(1, settings.papers.context_window + 1):
        pairs = text.pairs(distance)
        pull += (pairs + pairs.T) / distance
        updates += pairs.sum(axis=0) + pairs.sum(axis=1)
    pull = _per(updates) @ pull  # k = 1 / (the word's updates × the distance)
    membership = _per(documents.sum(axis=0)) @ documents.T

    for _ in range(settings.epochs):
        vectors = _attract(vectors, pull, vectors, settings.papers.context_rate)
        topics = unit(documents @ vectors)
        vectors = _attract(vectors, membership, topics, settings.papers.context_document_rate)
        # The figure only attracts. Without this, all words would end in one point.
        vectors = unit(vectors - vectors.sum(axis=0) / (len(vectors) + 1))
    return vectors


def _attract(vectors: Matrix, shares: Sparse, targets: Matrix, rate: float) -> Matrix:
    """w ← w − μ Σ k (w − target), normalised."""
    return unit(vectors - rate * (shares.sum(axis=1)[:, None] * vectors - shares @ targets))


def _per(counts: Floats) -> Sparse:
    """The diagonal matrix that divides each row by its count."""
    return scipy.sparse.diags_array(
        1 / np.where(counts > 0, counts, 1), format="csr", dtype=np.float32
    )
