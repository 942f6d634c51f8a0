"""What a word scores in a passage, its relatives included, packed into sixteen bits.

An impact's size is BM25's saturation of a soft term frequency, with a share for being there at
all. It is negative where only relatives occur, and odd where the word or a strong relative does.
"""

from dataclasses import dataclass

import numpy as np

from hypergeo_whoosh.core.arrays import Floats, Rows, Sparse
from hypergeo_whoosh.core.settings import Settings

SCALE = 32_000
_TRACE = 1e-20  # Marks a strong relative, yet is far below any real frequency.


@dataclass(frozen=True)
class BM25:
    k1: float = 1.2
    b: float = 0.75

    def damping(self, lengths: Floats, mean: float) -> Floats:
        return self.k1 * (1 - self.b + self.b * lengths / (mean or 1))


def as_relatives(weights: Floats, settings: Settings) -> Floats:
    """Return the entries of a mix for relatives of these weights. A word's own terms have 1.

    The parts of a complex number let one sparse product sum the word and its relatives apart.
    """
    return (_TRACE * (weights >= settings.strong_weight) + 1j * weights).astype(np.complex64)


def impacts(mix: Sparse, frequencies: Sparse, damping: Floats, settings: Settings) -> Rows:
    """Score (words, terms) @ (terms, passages) frequencies; `damping` is by passage."""
    matrix = mix @ frequencies
    matrix.data[(matrix.data.real == 0) & (matrix.data.imag < settings.min_evidence)] = 0
    matrix.eliminate_zeros()
    matrix.sort_indices()  # Searches merge sorted runs several times faster.
    own, related = matrix.data.real, matrix.data.imag
    present = own > 1e-10
    # Relatives alone never count as much as one real occurrence.
    ceiling = present + np.float32(1)
    soft = own + ceiling * related / (related + ceiling)
    saturation = soft / (soft + damping.take(matrix.indices))
    coverage = np.where(own > 0, 1, np.float32(settings.weak_coverage))
    scores = (1 - settings.coverage_share) * saturation + settings.coverage_share * coverage
    packed = 2 * (scores * (SCALE / 2)).astype(np.int16) + 2 + (own > 0)
    matrix.data = np.where(present, packed, -packed)
    return Rows.of(matrix, np.int16)
