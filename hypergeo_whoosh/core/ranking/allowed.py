"""The filter that every search is held to."""

from collections.abc import Callable, Sequence

import numpy as np

from hypergeo_whoosh.core.arrays import Bools, Floats, Ints
from hypergeo_whoosh.core.ranking.hits import Hits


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

    def any(self, slots: Ints, docs: Ints | None = None, start: int = 0) -> bool:
        """Tell whether any of a segment's slots is allowed. `docs` has each slot's document."""
        if self.everything:
            return len(slots) > 0
        first, count = 0, 1 if self.tests else 64
        while first < len(slots):
            some = slots[first : first + count]
            if self((some.astype(np.intp) if docs is None else docs.take(some)) + start).any():
                return True
            first, count = first + count, 4 * count
        return False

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
