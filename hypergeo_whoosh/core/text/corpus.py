"""What a segment holds, counted: the input of training and of placement."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import scipy

from hypergeo_whoosh.core.arrays import Bools, Floats, Ints, Sparse
from hypergeo_whoosh.core.text.passages import Passages, Postings


@dataclass(frozen=True)
class Tally:
    """One field of one segment. `matrix` is (terms, passages)."""

    terms: list[str]
    matrix: Sparse
    occurrences: Floats  # Of each term, in the documents to learn from.
    passages: Passages
    read: Callable[[], Iterable[Postings]]  # For a method that needs the order of words.

    @classmethod
    def of(
        cls, read: Callable[[], Iterable[Postings]], passages: Passages, learnable: Bools
    ) -> Tally:
        terms, blocks, occurrences = [], [], []
        for postings in read():
            terms += postings.terms
            blocks.append(passages.tally(postings))
            parts = postings.weights, postings.docs, postings.starts
            occurrences.append(
                scipy.sparse.csr_array(parts, (len(postings.terms), len(learnable))) @ learnable
            )
        return cls(
            terms, scipy.sparse.vstack(blocks, "csr"), np.concatenate(occurrences), passages, read
        )


@dataclass(frozen=True)
class Part:
    """One segment: a tally for each field, and which documents are live and may be learnt from."""

    tallies: list[Tally]
    live: Bools
    learnable: Bools

    @property
    def context_counts(self) -> Ints:
        """How many contexts each document has. Context i joins passage i of every field."""
        return np.max([tally.passages.counts for tally in self.tallies], axis=0) * self.learnable
