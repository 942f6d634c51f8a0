"""From a document's terms to its weighted words, and from those to its vector."""

from dataclasses import dataclass, field
from zlib import crc32

import numpy as np

from hypergeo_whoosh.core.arrays import Floats, Ints, Matrix, Rows, Sparse, selection, unit
from hypergeo_whoosh.core.text.corpus import Tally
from hypergeo_whoosh.core.text.vocabulary import Vocabulary

_UNSEEN = 1 << 14  # Words that training never saw share this many numbers, after the known ones.


@dataclass(frozen=True)
class Projector:
    """Turns terms into contents (weighted words), and contents into document vectors."""

    vocabulary: Vocabulary
    projection: Matrix  # (mapped words, dim)
    centre: Floats
    # A small collection gives noisy vectors, so each is drawn towards the nodes that it resembles.
    landmarks: Matrix = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    pull: float = 0.0
    linear: bool = False  # The papers count every occurrence; we damp repeats.
    taught: int = 0  # How many of the last axes come from a pretrained encoder,
    say: float = 0.0  # and what they weigh beside the others.

    @property
    def width(self) -> int:
        return len(self.vocabulary) + _UNSEEN

    def number(self, terms: list[str], words: Ints) -> Ints:
        """Give a number to the unseen terms among `words` too, so that they can be shared."""
        numbers = words.copy()
        for index in (words < 0).nonzero()[0].tolist():
            hashed = crc32(terms[index].encode(errors="replace"))
            numbers[index] = len(self.vocabulary) + hashed % _UNSEEN
        return numbers

    def weigh(self, numbers: Ints, frequencies: Floats) -> Floats:
        # Mapped words come first and stop words last, so the last mapped word is a rare one.
        salience = self.vocabulary.salience
        known = np.where(numbers < len(salience), numbers, self.vocabulary.mapped - 1)
        if self.linear:
            return np.minimum(frequencies * salience[known], np.finfo(np.float16).max)
        return np.log1p(frequencies) * salience[known]

    def contents(self, tally: Tally, words: Ints) -> Rows:
        """Return a row of weighted words for each document; `words` is each term's word."""
        passages = tally.passages
        matrix = tally.matrix.T.tocsr() @ selection(self.number(tally.terms, words), self.width)
        if passages.total > len(passages.counts):
            matrix = selection(passages.docs, len(passages.counts)).T.tocsr() @ matrix
        matrix.data = self.weigh(matrix.indices, matrix.data)
        matrix.eliminate_zeros()
        return Rows.of(matrix, np.float16)

    def vectors(self, contents: Sparse, topics: Matrix | None = None) -> Matrix:
        """Return each row's unit vector, or zeros if it has no mapped word.

        `topics` is what an encoder makes of each, where that is known.
        """
        return self._centred(contents[:, : len(self.projection)] @ self.projection, topics)

    def vector(self, numbers: Ints, weights: Floats) -> Floats:
        mapped = numbers < len(self.projection)
        return self._centred(weights[mapped] @ self.projection.take(numbers[mapped], axis=0))

    def even(self, vectors: Matrix) -> Matrix:
        """Give our axes length one, and so too those that an encoder taught."""
        if not self.taught:
            return unit(vectors)
        return np.concatenate([*map(unit, np.split(vectors, [-self.taught], axis=-1))], axis=-1)

    def _centred(self, sums: Matrix, topics: Matrix | None = None) -> Matrix:
        # All documents share one direction; without it, what remains is the topic.
        vectors = self.even(self.even(sums) - self.centre)
        if topics is not None:
            vectors[:, -self.taught :] = topics
        if self.taught:
            vectors[..., -self.taught :] *= self.say**0.5
            vectors = unit(vectors)
        return self.pulled(vectors) * sums.any(axis=-1, keepdims=True)

    def pulled(self, vectors: Matrix) -> Matrix:
        if not self.pull:
            return vectors
        nearby = np.exp(3 * vectors @ self.landmarks.T) @ self.landmarks
        return unit(vectors + self.pull * unit(nearby))

    def profile(self, contents: Rows, live: Ints) -> Ints:
        """Count the live documents of each mapped word, then of rare words, then of unseen ones."""
        numbers = contents.ids[live.repeat(np.diff(contents.starts))]
        counts = np.bincount(numbers, minlength=self.width)
        mapped, known = self.vocabulary.mapped, len(self.vocabulary)
        return np.append(counts[:mapped], [counts[mapped:known].sum(), counts[known:].sum()])
