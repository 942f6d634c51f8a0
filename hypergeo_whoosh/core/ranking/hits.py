"""Scored sets of documents."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from hypergeo_whoosh.core.arrays import Bools, Floats, Ints, among, best, run_starts

_LEAST = 1e-30  # Any hit scores more.
_LANES = 32  # A dense array is searched as this many rows, whose maxima are cheap to take.
# Sorting some entries beats a dense array only with this many documents, and so many for each.
_MANY, _SPARSE = 30_000, 24


class Hits:
    """Sorted, distinct `docs` and their `scores`."""

    def __init__(self, docs: Ints, scores: Floats) -> None:
        self.docs, self.scores = docs, scores

    @staticmethod
    def constant(docs: Ints, score: float = 0.0) -> Hits:
        return Hits(docs, np.full(len(docs), score, float))

    def __len__(self) -> int:
        return len(self.docs)

    def where(self, kept: Bools | Ints | slice) -> Hits:
        return Hits(self.docs[kept], self.scores[kept])

    def scaled(self, factor: float) -> Hits:
        return self if factor == 1 else Hits(self.docs, self.scores * factor)

    def has(self, docs: Ints) -> Bools:
        return among(docs, self.docs)

    def at(self, docs: Ints) -> Floats:
        """Return these documents' scores; zero for those that are not here."""
        if not len(self.docs):
            return np.zeros(len(docs))
        slots = self.docs.searchsorted(docs)
        return self.scores.take(slots, mode="clip") * (self.docs.take(slots, mode="clip") == docs)

    def top(self, count: int | None) -> tuple[Ints, Floats]:
        """Return the best documents and their scores, best first; the earlier of equals wins."""
        order = best(self.scores, count)
        return self.docs[order], self.scores[order]

    def plus(self, other: Hits, size: int) -> Hits:
        """Add positive scores, in any order, to these, which must not be used afterwards."""
        return union([self, other], size) if len(other) else self

    def raised(self, docs: Ints, scores: Floats) -> Hits:
        """As `plus`, but only for documents that are hits already. `docs` may have repeats."""
        if len(self.docs):
            places = np.minimum(self.docs.searchsorted(docs), len(self.docs) - 1)
            np.add.at(self.scores, places, scores * (self.docs.take(places) == docs))
        return self

    def split(self, border: int) -> tuple[Hits, Ints, Floats]:
        """Return the hits below a number, and the rest, renumbered from it, with their scores."""
        cut = self.docs.searchsorted(border)
        return self.where(slice(cut)), self.docs[cut:] - border, self.scores[cut:]


class _DenseHits(Hits):
    """A positive total for each hit among all documents. A top ten never lists the others."""

    def __init__(self, totals: Floats) -> None:
        self._totals = totals

    @cached_property
    def docs(self) -> Ints:  # type: ignore[override]
        return (self._totals > 0).nonzero()[0]

    @cached_property
    def scores(self) -> Floats:  # type: ignore[override]
        return self._totals.take(self.docs)

    def has(self, docs: Ints) -> Bools:
        return self._totals.take(docs) > 0

    def at(self, docs: Ints) -> Floats:
        return self._totals.take(docs)

    def top(self, count: int | None) -> tuple[Ints, Floats]:
        totals = self._totals
        if count is None or (lanes := min(_LANES, len(totals) // (2 * count))) < 2:
            return super().top(count)
        # At least `count` documents reach the count-th highest of the columns' maxima.
        peaks = totals[len(totals) % lanes :].reshape(lanes, -1).max(axis=0)
        peaks.sort()  # Among many zeros, this is several times faster than a partition.
        docs = (totals >= max(peaks.item(-count), _LEAST)).nonzero()[0]
        return Hits(docs, totals.take(docs)).top(count)

    def plus(self, other: Hits, size: int) -> Hits:
        self._totals[other.docs] += other.scores
        return _DenseHits(self._totals)

    def raised(self, docs: Ints, scores: Floats) -> Hits:
        np.add.at(self._totals, docs, scores * (self._totals.take(docs) > 0))
        return _DenseHits(self._totals)

    def split(self, border: int) -> tuple[Hits, Ints, Floats]:
        rest = self._totals[border:]
        docs = (rest > 0).nonzero()[0]
        return _DenseHits(self._totals[:border]), docs, rest.take(docs)


class Ranked(Hits):
    """Hits that are given best first, and are put in document order only if that is needed."""

    def __init__(self, docs: Ints, scores: Floats) -> None:
        self._ranked = docs, scores

    @cached_property
    def docs(self) -> Ints:  # type: ignore[override]
        return np.sort(self._ranked[0])

    @cached_property
    def scores(self) -> Floats:  # type: ignore[override]
        return self._ranked[1].take(self._ranked[0].argsort())

    def top(self, count: int | None) -> tuple[Ints, Floats]:
        return self._ranked[0][:count], self._ranked[1][:count]


NOTHING = Hits.constant(np.zeros(0, np.int64))


def total(docs: Ints, scores: Floats, size: int) -> Hits:
    """Sum positive scores by document. `size` is the number of documents."""
    if _MANY + len(docs) * _SPARSE < size:
        return reduce(np.add, docs, scores)
    totals = np.zeros(size, scores.dtype)
    np.add.at(totals, docs, scores)
    return _DenseHits(totals)


def reduce(operation: np.ufunc, docs: Ints, scores: Floats) -> Hits:
    """Combine the scores of each document, whatever their sign."""
    order = docs.argsort(kind="stable")
    docs = docs.take(order)
    firsts = run_starts(docs)
    return Hits(docs.take(firsts), operation.reduceat(scores.take(order), firsts))


def distinct(docs: Ints, size: int) -> Ints:
    return total(docs, np.ones(len(docs), np.float32), size).docs


def union(parts: Sequence[Hits], size: int) -> Hits:
    if len(parts) < 2:
        return parts[0] if parts else NOTHING
    docs = np.concatenate([part.docs for part in parts])
    scores = np.concatenate([part.scores for part in parts])
    return total(docs, scores, size) if (scores > 0).all() else reduce(np.add, docs, scores)
