"""Pairs of words that may count for each other, as each kind of evidence proposes them."""

from typing import NamedTuple

import numpy as np

from hypergeo_whoosh.core.arrays import Bools, Floats, Ints, Rows, narrow, offsets
from hypergeo_whoosh.core.model.relatives import Relatives

FEW = 3  # What fewer documents show is chance.


class Links(NamedTuple):
    """Each of `others` counts for one of `words`, with a closeness and a grade."""

    words: Ints
    others: Ints
    cosines: Floats
    grades: Ints

    def where(self, chosen: Bools | Ints) -> Links:
        return Links(*(column[chosen] for column in self))

    def join(self, more: Links) -> Links:
        return Links(*map(np.append, self, more, strict=True))

    def both_ways(self) -> Links:
        return self.join(Links(self.others, self.words, self.cosines, self.grades))

    def relatives(self, weights: Floats, words: int) -> Relatives:
        """Return a row for each of so many words. The links must be in the order of their words."""
        starts = offsets(np.bincount(self.words, minlength=words))
        others = narrow(self.others, int(self.others.max(initial=0)) + 1)
        rows = Rows(starts, others, weights.astype(np.float32))
        return Relatives(rows, self.grades.astype(np.uint8))


def places(ordered: Ints) -> Ints:
    """Number the repeats of each value in a sorted array: 0, 1, 2, 0, 1..."""
    return np.arange(len(ordered)) - ordered.searchsorted(ordered)
