"""Which words stand side by side, in which documents."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass

import numpy as np

from hypergeo_whoosh.core.arrays import Floats, Ints, Rows, narrow, offsets, run_starts
from hypergeo_whoosh.core.model.impacts import impacts
from hypergeo_whoosh.core.text.corpus import RunningText


@dataclass(frozen=True)
class Pairs:
    """`rows` has documents and impacts for each first word, in the order of the `seconds`."""

    rows: Rows
    seconds: Ints

    @classmethod
    def of(cls, text: RunningText, numbers: Ints, damping: Floats) -> Pairs:
        """`numbers` has a number for each term's word, and `damping` a value for each document."""
        width, size = int(numbers.max(initial=0)) + 1, len(damping)
        words = np.append(numbers, -1).astype(np.int32)[text.terms]  # A gap, -1, stays -1.
        docs = text.docs()[:-1]
        adjacent = (words[:-1] >= 0) & (words[1:] >= 0)
        blocks, seconds = [], []
        # A pair and its document are sorted as one number, which must fit into 63 bits.
        span = min(width, (1 << 62) // (width * size + 1))
        for start in range(0, width, span):
            kept = adjacent & (words[:-1] >= start) & (words[:-1] < start + span)
            keys = (words[:-1][kept] - start).astype(np.int64)
            keys *= width
            keys += words[1:][kept]
            keys *= size
            keys += docs[kept]
            keys.sort()
            firsts = run_starts(keys)
            counts = np.diff(firsts, append=len(keys)).astype(np.float32)
            keys = keys[firsts]
            del firsts  # On a large segment, this is the peak of training's memory.
            holders = narrow(keys % size, size)
            keys //= size
            seconds.append(narrow(keys % width, width))
            starts = offsets(np.bincount(keys // width, minlength=min(span, width - start)))
            blocks.append(Rows(starts, holders, impacts(counts, damping[holders])))
        return cls(Rows.stack(blocks), np.concatenate(seconds))

    def find(self, first: int, second: int) -> tuple[Ints, Ints] | None:
        """Return the documents in which one word follows another, and the pair's impacts."""
        bounds = self.rows.bounds
        if first + 1 >= len(bounds):
            return None
        start = bounds[first]
        seconds = self.seconds[start : bounds[first + 1]].data
        low = bisect_left(seconds, second)
        if low == len(seconds) or seconds[low] != second:
            return None
        span = slice(start + low, start + bisect_right(seconds, second, low))
        return self.rows.ids[span], self.rows.values[span]
