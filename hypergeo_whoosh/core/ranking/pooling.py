"""From the scores of passages to the scores of their documents."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from hypergeo_whoosh.core.arrays import Floats, Ints, offsets
from hypergeo_whoosh.core.model.model import TextField
from hypergeo_whoosh.core.ranking.hits import Hits, padded, reduce_runs, total
from hypergeo_whoosh.core.text.passages import Passages


class Pool:
    """One field's passages over all segments, numbered through."""

    def __init__(self, segments: Sequence[Passages], field: TextField) -> None:
        self.segments, self.field = segments, field
        self.starts: list[int] = offsets(np.array([cut.total for cut in segments], int)).tolist()
        self.size = self.starts[-1]
        self._cut = any(cut.total > len(cut.counts) for cut in segments)

    @cached_property
    def _counts(self) -> Ints:
        return np.concatenate([cut.counts for cut in self.segments])

    @cached_property
    def _docs(self) -> Ints:
        return np.arange(len(self._counts), dtype=np.int32).repeat(self._counts)

    @cached_property
    def _layout(self) -> tuple[Ints, int, Ints]:
        """Give each passage a slot: its document's if it is the only one, else one after those.

        Return the slots, the first that is no document's, and the document of each from there on.
        """
        border, long = padded(len(self._counts)), (self._counts > 1).repeat(self._counts)
        slots, owners = self._docs.astype(np.intp), self._docs[long]
        slots[long] = np.arange(border, border + len(owners))
        return slots, border, owners

    def docs(self, passages: Ints) -> Ints:
        return self._docs.take(passages) if self._cut else passages

    def total(self, passages: Ints, scores: Floats) -> Hits:
        """Sum scores by passage, and give each document a soft maximum of its passages' sums.

        One passage keeps its score, several good ones add up, and many weak ones do not.
        """
        if not self._cut:
            return total(passages, scores, self.size)
        slots, border, owners = self._layout
        short, long = total(slots.take(passages), scores, border + len(owners)).split(border)
        if not len(long):
            return short
        settings = self.segments[0].settings
        # A very long query would overflow the exponential.
        softness = max(settings.pooling_softness, float(long.scores.max()) / 60)
        sums = reduce_runs(np.add, owners.take(long.docs), np.expm1(long.scores / softness))
        allowance = settings.pooling_allowance * self.field.passage_count
        divisors = 1 + (self._counts.take(sums.docs) - 1) / allowance
        return short.plus(Hits(sums.docs, softness * np.log1p(sums.scores / divisors)), border)
