"""Scored sets of documents, and the filter that every search is held to."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from hypergeo_whoosh.core.arrays import Bools, Floats, Ints, among, best

_LANES = 64  # A dense array is searched as this many rows, whose maxima are cheap to take.
_SPARSE = 24  # With fewer entries than documents / this, sorting beats a dense array.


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
        """Add positive scores to these, which must not be used afterwards."""
        return union([self, other], size) if len(self) else other

    def split(self, border: int) -> tuple[Hits, Hits]:
        """Return the hits below a `padded` number, and the rest renumbered from it."""
        cut = self.docs.searchsorted(border)
        return self.where(slice(cut)), Hits(self.docs[cut:] - border, self.scores[cut:])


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
        if count is not None and count * _LANES < len(totals):
            # At least `count` documents reach the count-th highest of the columns' maxima.
            peaks = totals.reshape(_LANES, -1).max(axis=0)
            peaks.partition(-count)
            if peaks[-count] > 0:
                docs = (totals >= peaks[-count]).nonzero()[0]
                return Hits(docs, totals.take(docs)).top(count)
        return super().top(count)

    def plus(self, other: Hits, size: int) -> Hits:
        self._totals[other.docs] += other.scores
        return _DenseHits(self._totals)

    def split(self, border: int) -> tuple[Hits, Hits]:
        rest = self._totals[border:]
        docs = (rest > 0).nonzero()[0]
        return _DenseHits(self._totals[:border]), Hits(docs, rest.take(docs))


class Ranking(Hits):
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


def padded(size: int) -> int:
    return size + -size % _LANES


def total(docs: Ints, scores: Floats, size: int) -> Hits:
    """Sum positive scores by document. `size` is the number of documents."""
    if len(docs) * _SPARSE < size:
        return reduce(np.add, docs, scores)
    totals = np.zeros(padded(size), scores.dtype)
    np.add.at(totals, docs, scores)
    return _DenseHits(totals)


def reduce(operation: np.ufunc, docs: Ints, scores: Floats) -> Hits:
    """Combine the scores of each document, whatever their sign."""
    order = docs.argsort(kind="stable")
    return reduce_runs(operation, docs.take(order), scores.take(order))


def reduce_runs(operation: np.ufunc, docs: Ints, scores: Floats) -> Hits:
    """As `reduce`, for documents that are in order."""
    if not len(docs):
        return NOTHING
    changes = np.ones(len(docs), bool)
    np.not_equal(docs[1:], docs[:-1], out=changes[1:])
    firsts = changes.nonzero()[0]
    return Hits(docs.take(firsts), operation.reduceat(scores, firsts))


def distinct(docs: Ints, size: int) -> Ints:
    return total(docs, np.ones(len(docs), np.float32), size).docs


def union(parts: Sequence[Hits], size: int) -> Hits:
    if len(parts) < 2:
        return parts[0] if parts else NOTHING
    docs = np.concatenate([part.docs for part in parts])
    scores = np.concatenate([part.scores for part in parts])
    return total(docs, scores, size) if (scores > 0).all() else reduce(np.add, docs, scores)


class Allowed:
    """The documents that a search may use: those of a `mask` that also pass slow `tests`.

    A slow test, such as a predicate on stored fields, is asked of a document at most once, and
    only when the answer matters.
    """

    def __init__(
        self, size: int, mask: Bools | None = None, tests: Sequence[Callable[[int], object]] = ()
    ) -> None:
        self.size, self.mask, self.tests = size, mask, tests
        self.everything = mask is None and not tests
        self._answers = np.zeros(size if tests else 0, np.int8)

    def __call__(self, docs: Ints) -> Bools:
        kept = np.ones(len(docs), bool) if self.mask is None else self.mask.take(docs)
        if self.tests:
            for doc in docs[kept & (self._answers[docs] == 0)].tolist():
                self._answers[doc] = 1 if all(test(doc) for test in self.tests) else -1
            kept &= self._answers[docs] > 0
        return kept

    def only(self, docs: Ints) -> Allowed:
        mask = np.zeros(self.size, bool)
        mask[docs] = True if self.mask is None else self.mask[docs]
        return Allowed(self.size, mask, self.tests)

    def without(self, docs: Ints) -> Allowed:
        mask = np.ones(self.size, bool) if self.mask is None else self.mask.copy()
        mask[docs] = False
        return Allowed(self.size, mask, self.tests)

    def of(self, hits: Hits) -> Hits:
        return hits if self.everything else hits.where(self(hits.docs))

    def top(self, hits: Hits, count: int | None) -> tuple[Ints, Floats]:
        """Return the best allowed hits, best first."""
        if self.everything:
            return hits.top(count)
        if count is None:
            return self.of(hits).top(count)
        asked = 2 * count
        while True:
            docs, scores = hits.top(asked)
            kept = self(docs)
            if len(docs) < asked or kept.sum() >= count:
                return docs[kept][:count], scores[kept][:count]
            if asked == 2 * count and self.mask is not None:
                hits = hits.where(self.mask.take(hits.docs))
            asked *= 4
