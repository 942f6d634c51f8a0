"""What a pretrained encoder taught a model, kept so that using it takes numpy alone.

An encoder's vectors have length `ONE`, in eight bits. A document has one for each *view*: its
opening and, where there is a title field, its title.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from hypergeo_whoosh.core.arrays import Bools, Floats, Ints, Matrix, Sparse, among, unit
from hypergeo_whoosh.core.model.relatives import Relatives
from hypergeo_whoosh.core.text.lexicon import Lexicon
from hypergeo_whoosh.errors import ModelError


@dataclass(frozen=True)
class WordTable:
    """The encoder's vector for each `written` word."""

    written: Lexicon
    vectors: Matrix
    centre: Floats  # What all words have in common.
    mapped: Ints  # Each mapped word's row.
    general: Lexicon  # The keys of everyday words, whether or not a document has them,
    general_rows: Ints  # and their rows.

    def centred(self, rows: Ints) -> Matrix:
        """Return some rows as unit vectors, or zeros for a word that the encoder has not seen."""
        vectors = self.vectors.take(rows, 0)
        return unit(vectors - self.centre) * vectors.any(axis=1, keepdims=True)

    def summed(self, contents: Sparse) -> Matrix:
        """Return the unit sum of the vectors of each row's weighted words."""
        used = np.unique(contents.indices[contents.indices < len(self.mapped)])
        return unit(contents[:, used] @ self.centred(self.mapped[used]))


@dataclass(frozen=True)
class Meanings:
    encoder: str
    probe: Floats  # The encoder's vector for a fixed text, by which it is known under any name.
    words: WordTable
    synonyms: Relatives  # For each general word: the mapped words that stand for it.
    mean: Floats  # Of the documents' openings,
    axes: Matrix  # and their main axes, (dim, few).
    offsets: Matrix  # For each view: the line that best predicts a vector from the summed words.
    slopes: Floats

    def guess(self, contents: Sparse, view: int = 0) -> Matrix:
        """Return the vectors to expect of documents that the encoder has not seen."""
        return self.offsets[view] + self.slopes[view] * self.words.summed(contents)

    def topics(self, openings: Matrix) -> Matrix:
        return unit((openings - self.mean) @ self.axes)


@dataclass(frozen=True)
class Encodings:
    """Documents' vectors, as (documents, views, dim). Those not `encoded` are guesses."""

    digests: Ints  # Of each one's terms, so that a vector outlives merges and retraining.
    encoded: Bools
    vectors: Matrix

    @classmethod
    def none(cls) -> Encodings:
        return cls.recall(np.zeros(0, np.uint64), 0, 0, ())

    @classmethod
    def recall(cls, digests: Ints, views: int, dim: int, known: Iterable[Encodings]) -> Encodings:
        """Give documents the vectors that equal documents have. One with no text needs none."""
        found = cls(digests, digests == 0, np.zeros((len(digests), views, dim), np.int8))
        for other in known:
            if other.vectors.shape[1:] != (views, dim):
                continue
            with suppress(ModelError):  # What a damaged cache held is encoded again.
                rows = other.encoded.nonzero()[0]
                rows = rows[other.digests[rows].argsort()]
                ordered = other.digests[rows]
                same = ~found.encoded & among(digests, ordered)
                found.vectors[same] = other.vectors[rows[ordered.searchsorted(digests[same])]]
                found.encoded[same] = True
        return found
