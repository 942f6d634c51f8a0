"""What a word scores in a passage, from 0 to 1, kept in one byte.

An impact is BM25's saturation of a term frequency, plus a share for being there at all.
"""

from typing import NamedTuple

import numpy as np

from hypergeo_whoosh.core.arrays import Floats, Ints, run_starts
from hypergeo_whoosh.core.model.relatives import Grade
from hypergeo_whoosh.core.settings import Ranking

FULL = 255  # The impact that stands for 1.


class BM25(NamedTuple):
    k1: float = 1.2
    b: float = 0.75

    def damping(self, lengths: Floats, mean: float) -> Floats:
        """The frequency at which a term earns half of what it can, in texts of these lengths."""
        return self.k1 * (1 - self.b + self.b * lengths / (mean or 1))


class Evidence(NamedTuple):
    """Weighted frequencies at some places, and the grade of the word that each comes from."""

    places: Ints
    frequencies: Floats
    grades: Ints

    @classmethod
    def of(cls, places: Ints, frequencies: Floats, grade: Grade) -> Evidence:
        return cls(places, frequencies, np.full(len(places), grade, np.uint8))


def soften(parts: list[Evidence]) -> Evidence:
    """Give each place one soft frequency, and the best grade among the words that occur there."""
    places, frequencies, grades = map(np.concatenate, zip(*parts, strict=True))
    order = places.argsort(kind="stable")
    places, frequencies, grades = places.take(order), frequencies.take(order), grades.take(order)
    firsts = run_starts(places)
    own = np.add.reduceat(frequencies * (grades == 0), firsts)
    related = np.add.reduceat(frequencies * (grades > 0), firsts)
    # Relatives alone never count as much as one real occurrence.
    ceiling = (own > 0) + np.float32(1)
    soft = own + ceiling * related / (related + ceiling)
    return Evidence(places[firsts], soft, np.minimum.reduceat(grades, firsts))


def coverage(grades: Ints | Grade, ranking: Ranking) -> Floats:
    """What a passage earns for having a word of each grade at all."""
    weak = np.float32(ranking.weak_coverage)
    return ranking.coverage_share * np.where(grades <= Grade.STAND_IN.value, 1, weak)


def impacts(
    frequencies: Floats, damping: Floats, floor: Floats | float = 0, share: float = 1
) -> Ints:
    """Return `floor` plus a `share` of the saturation. An occurrence never scores nothing."""
    scores = floor + share * frequencies / (frequencies + damping)
    return np.maximum(1, np.rint(scores * FULL)).astype(np.uint8)


def frequencies(
    stored: Ints, damping: Floats, floor: Floats | float = 0, share: float = 1
) -> Floats:
    """Undo `impacts`, so that a cached word can be scored anew without its postings."""
    saturation = np.minimum(abs(stored / np.float32(FULL) - floor) / max(share, 1e-6), 0.999) + 1e-4
    return damping * saturation / (1 - saturation)
