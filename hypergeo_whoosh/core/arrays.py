"""Array shapes and the few operations on them that every stage shares."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy
from numpy.typing import DTypeLike, NDArray

type Ints = NDArray[Any]
type Floats = NDArray[Any]
type Bools = NDArray[np.bool_]
type Matrix = NDArray[Any]
# `scipy.sparse` loads on first use. Searches never need it, and it would double their start-up.
type Sparse = scipy.sparse.csr_array


@dataclass(frozen=True)
class Rows:
    """Sparse rows that can stay memory-mapped: scipy would scan and convert them."""

    starts: Ints
    ids: Ints
    values: Floats

    @classmethod
    def of(cls, matrix: Sparse, dtype: DTypeLike) -> Rows:
        return cls(
            matrix.indptr, narrow(matrix.indices, matrix.shape[1]), matrix.data.astype(dtype)
        )

    @classmethod
    def stack(cls, blocks: list[Rows]) -> Rows:
        starts = offsets(np.concatenate([np.diff(block.starts) for block in blocks]))
        ids = np.concatenate([block.ids for block in blocks])
        return cls(starts, ids, np.concatenate([block.values for block in blocks]))

    @cached_property
    def bounds(self) -> memoryview:
        return self.starts.data  # Gives Python ints, which slice faster than numpy's.

    def __getitem__(self, row: int) -> tuple[Ints, Floats]:
        span = slice(self.bounds[row], self.bounds[row + 1])
        return self.ids[span], self.values[span]

    def take(self, rows: Ints) -> tuple[Ints, Floats, Ints]:
        """Return the ids, values and entry counts of some rows."""
        firsts = self.starts[rows]
        sizes = self.starts[rows + 1] - firsts
        entries = ranges(firsts, sizes)
        return self.ids.take(entries), self.values.take(entries), sizes

    def matrix(self, columns: int) -> Sparse:
        parts = self.values.astype(np.float32), self.ids.astype(np.int32), self.starts
        return scipy.sparse.csr_array(parts, shape=(len(self.starts) - 1, columns))


def narrow(numbers: Ints, limit: int) -> Ints:
    """Store numbers below a limit in two bytes where that is enough, and else in four."""
    return numbers.astype(np.uint16 if limit <= 1 << 16 else np.int32)


def run_starts(ordered: Ints) -> Ints:
    """Return where each run of equal values starts."""
    changes = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=changes[1:])
    return changes.nonzero()[0]


def offsets(sizes: Ints) -> Ints:
    """Return where runs of these sizes start when laid end to end, and then their total."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts.astype(np.int32) if starts[-1] < 1 << 31 else starts


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """Concatenate `range(start, start + size)` for each pair."""
    shifts = (starts - sizes.cumsum() + sizes).repeat(sizes)
    return shifts + np.arange(len(shifts))


def chunks(count: int, size: int) -> Iterator[slice]:
    """Cut `range(count)` into slices; there is always one, so results can be concatenated."""
    return (slice(start, start + size) for start in range(0, max(count, 1), size))


def unit(vectors: Matrix) -> Matrix:
    """Scale rows to unit length; zero rows stay zero."""
    return vectors / (np.sqrt(np.vecdot(vectors, vectors))[..., None] + 1e-12)


def best(scores: Floats, count: int | None) -> Ints:
    """Return the indices of the highest scores, best first; the earlier of equals wins."""
    if count is None or len(scores) <= 2 * count:
        return (-scores).argsort(kind="stable")[:count]
    cut = len(scores) - count
    indices = (scores >= np.partition(scores, cut)[cut]).nonzero()[0]
    return indices[(-scores[indices]).argsort(kind="stable")[:count]]


def largest(scores: Floats, count: int) -> Ints:
    """Return the indices of the highest scores. If any are left out, the lowest comes first."""
    return scores.argpartition(-count)[-count:] if count < len(scores) else np.arange(len(scores))


def best_per_row(scores: Matrix, count: int) -> Ints:
    """Return the columns of each row's highest scores, best first."""
    count = min(count, scores.shape[1])
    columns = np.argpartition(scores, -count, axis=1)[:, -count:]
    order = (-np.take_along_axis(scores, columns, axis=1)).argsort(axis=1, kind="stable")
    return np.take_along_axis(columns, order, axis=1)


def among(values: Ints, ordered: Ints) -> Bools:
    """Tell which values occur in a sorted array."""
    if not len(ordered):
        return np.zeros(len(values), bool)
    return ordered.take(ordered.searchsorted(values), mode="clip") == values


def selection(targets: Ints, count: int) -> Sparse:
    """Return the 0/1 matrix that sends row i to column `targets[i]`, or nowhere if negative."""
    kept = targets >= 0
    parts = np.ones(kept.sum(), np.float32), targets[kept].astype(np.int32), offsets(kept)
    return scipy.sparse.csr_array(parts, shape=(len(targets), count))
