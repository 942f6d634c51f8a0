"""A document in a few bytes: its topic as a vector, and its weightiest words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hypergeo_whoosh.core.arrays import Floats, Ints, Matrix, unit

SLOTS = 8192  # Key words are folded into these, where few pairs collide. Slot 0 is padding.
KEY_WORDS = 24
ONE = 127  # What 1.0 is in eight bits.


class Probe(NamedTuple):
    """What to look for: a vector and a weight for each slot, both of length `ONE`."""

    vector: Floats
    words: Floats

    @classmethod
    def of(cls, sketches: Sketches, row: int) -> Probe:
        words = np.zeros(SLOTS, np.float32)
        words.put(sketches.slots[row], sketches.weights[row])
        return cls(sketches.vectors[row].astype(np.float32), words)

    @classmethod
    def blend(cls, parts: Iterable[tuple[float, Probe]]) -> Probe:
        vector: Any = 0
        words: Any = 0
        for share, probe in parts:
            vector, words = vector + share * probe.vector, words + share * probe.words
        return cls(ONE * unit(vector), ONE * unit(words))


@dataclass(frozen=True)
class Sketches:
    """A row for each document. Those of `vectors` and `weights` have length `ONE`, or none."""

    vectors: Matrix
    slots: Ints
    weights: Matrix

    @classmethod
    def stack(cls, blocks: Sequence[Sketches]) -> Sketches:
        columns = zip(
            *((block.vectors, block.slots, block.weights) for block in blocks), strict=True
        )
        return cls(*map(np.concatenate, columns))


def sketch(vectors: Matrix, owners: Ints, words: Ints, weights: Floats) -> Sketches:
    """Sketch documents from their unit vectors and the (document, word, weight) of their words."""
    # One sort orders each document's words by weight: positive floats sort as their bits do.
    lightness = ~weights.astype(np.float16).view(np.uint16)
    packed = np.sort(
        owners.astype(np.int64) << 32 | lightness.astype(np.int64) << 16 | words % (SLOTS - 1) + 1
    )
    owners = packed >> 32
    places = np.arange(len(packed)) - owners.searchsorted(np.arange(len(vectors)))[owners]
    kept = places < KEY_WORDS
    cells, packed = (owners[kept], places[kept]), packed[kept]

    slots = np.zeros((len(vectors), KEY_WORDS), np.uint16)
    masses = np.zeros(slots.shape, np.float32)
    slots[cells] = packed & 0xFFFF
    masses[cells] = (~(packed >> 16).astype(np.uint16)).view(np.float16)
    return Sketches(rounded(vectors), slots, rounded(unit(masses)))


def rounded(values: Matrix) -> Matrix:
    return np.rint(values * ONE).astype(np.int8)
