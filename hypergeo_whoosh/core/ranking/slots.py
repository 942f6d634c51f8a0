"""Add up impacts in the slots of all segments, and pool a long document's passages."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from hypergeo_whoosh.core.arrays import Floats, Ints, run_starts
from hypergeo_whoosh.core.model.cache import Cache
from hypergeo_whoosh.core.model.model import Model
from hypergeo_whoosh.core.ranking.hits import NOTHING, Hits, distinct, total

# Some of one segment's slots, their impacts, what those are multiplied by, and which segment it is.
type Run = tuple[Ints, Ints, float, int]


class Runs(NamedTuple):
    """What a query adds up. Only the `matching` runs make hits."""

    matching: list[Run]
    beside: list[Run]  # They add to slots that match.
    whole: list[Run]  # They name no passage, and add to documents that match.
    steep: list[tuple[list[Run], int, float]]  # Likewise: their sum, squared or cubed, weighted.


class Slots:
    """Numbers the slots through: all documents, and then all passages."""

    def __init__(self, model: Model, caches: Sequence[Cache], starts: list[int]) -> None:
        self._model, self._caches, self._starts = model, caches, starts
        self.documents = starts[-1]
        self._passages = sum(len(cache.owners) for cache in caches)
        self._several = len(caches) > 1
        # Where each segment's slots would begin if they were simply laid end to end.
        self._firsts = [0, *accumulate(len(cache.nodes) + len(cache.owners) for cache in caches)]

    def docs(self, runs: list[Run]) -> Ints:
        """Return the sorted, distinct documents of some runs."""
        if not runs:
            return NOTHING.docs
        slots = self._joined(runs)[0]
        return distinct(self._slot_docs.take(slots) if self._passages else slots, self.documents)

    def total(self, runs: Runs) -> Hits:
        """Score the documents of the matching runs."""
        matching, beside, whole, steep = runs
        if not matching:
            return NOTHING
        # All are joined at once, as a call of numpy's costs more than a short run does.
        slots, scores, ends = self._joined(
            matching + beside + whole + [*chain(*(s[0] for s in steep))]
        )
        matched, count = ends[len(matching)], len(matching) + len(beside)
        hits = total(slots[:matched], scores[:matched], self._firsts[-1])
        if self._passages:
            if beside:
                span, matched = slice(matched, ends[count]), ends[count]
                hits = hits.raised(slots[span], scores[span])
            hits = self._pooled(hits)
        count += len(whole)
        for shares, power, weight in steep:
            span = slice(ends[count], ends[count := count + len(shares)])
            docs, parts = slots[span], scores[span]
            sums = total(docs, parts, self.documents).at(docs) if len(shares) > 1 else parts
            # A document's parts add up to its sum, so together these give it sum ** power.
            parts *= sums * weight if power == 2 else sums * sums * weight
        return hits.raised(slots[matched:], scores[matched:]) if matched < len(slots) else hits

    def _joined(self, runs: list[Run]) -> tuple[Ints, Floats, list[int]]:
        """Return the runs' slots and scores end to end, and where each run starts."""
        parts, impacts, weights, segments = zip(*runs)  # noqa: B905
        counts = [*map(len, parts)]
        sizes, slots = np.array(counts), np.concatenate(parts, dtype=np.intp)
        if self._several:
            slots += np.array(self._firsts).take(segments).repeat(sizes)
            if self._passages:
                slots = self._numbers.take(slots)
        scores = np.concatenate(impacts, dtype=np.float32)
        scores *= np.array(weights, np.float32).repeat(sizes)
        return slots, scores, [0, *accumulate(counts)]

    def _pooled(self, hits: Hits) -> Hits:
        """Add a soft maximum of its passages' scores to each long document's own.

        One passage keeps its score, several good ones add up, and many weak ones do not.
        """
        docs, passages, scores = hits.split(self.documents)
        if not len(passages):
            return docs
        # A very long query would overflow the exponential.
        softness = max(self._model.ranking.pooling_softness, float(scores.max()) / 60)
        scores /= softness
        owners = self._owners.take(passages)
        firsts = run_starts(owners)
        owners = owners.take(firsts)
        sums = np.add.reduceat(np.expm1(scores), firsts)
        sums *= self._discounts.take(owners)
        return docs.plus(Hits(owners, softness * np.log1p(sums)), self.documents)

    @cached_property
    def _owners(self) -> Ints:
        pairs = zip(self._caches, self._starts, strict=False)
        return np.concatenate([cache.owners + start for cache, start in pairs], dtype=np.intp)

    @cached_property
    def _slot_docs(self) -> Ints:
        return np.concatenate([np.arange(self.documents), self._owners])

    @cached_property
    def _numbers(self) -> Ints:
        """The number of each slot of the segments as they lie end to end."""
        parts, passage = [], self.documents
        for cache, start in zip(self._caches, self._starts, strict=False):
            parts.append(np.arange(start, start + len(cache.nodes)))
            parts.append(np.arange(passage, passage := passage + len(cache.owners)))
        return np.concatenate(parts)

    @cached_property
    def _discounts(self) -> Floats:
        """A book has more chances of a good passage than a page."""
        allowance = self._model.ranking.pooling_allowance * self._model.longest().passage_count
        counts = np.maximum(1, np.bincount(self._owners, minlength=self.documents))
        return (1 / (1 + (counts - 1) / allowance)).astype(np.float32)
