"""Long documents are cut into passages, so that words must meet to count together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from hypergeo_whoosh.core.arrays import Floats, Ints, Sparse, offsets
from hypergeo_whoosh.core.settings import Cutting


@dataclass(frozen=True)
class Postings:
    """Where some terms occur in one field of one segment.

    Term i has the postings `starts[i]:starts[i + 1]`, each a document and a weight. Posting j
    has the next `counts[j]` of `positions`; both are empty if positions were not read.
    `frequencies` counts each term's documents in the whole segment, deleted ones too.
    """

    terms: list[str]
    frequencies: Ints
    starts: Ints
    docs: Ints
    weights: Floats
    counts: Ints
    positions: Ints


def emphasis(positions: Ints, cutting: Cutting) -> Floats:
    """What an occurrence counts for: more among a document's first words."""
    fading = np.exp(-np.minimum(positions / np.float32(cutting.lead_length), 30))
    return 1 + cutting.lead_weight * fading


@dataclass(frozen=True)
class Passages:
    """The passages of one field of one segment, numbered in document order."""

    lengths: Ints  # Terms in each document.
    positional: bool  # Without positions a document cannot be cut.
    cutting: Cutting

    @cached_property
    def counts(self) -> Ints:
        """How many passages each document has; at least one."""
        long = (self.lengths > self.cutting.long_document) & self.positional
        cuts = np.maximum(1, np.rint(self.lengths / self.cutting.passage_length))
        return np.where(long, cuts, 1).astype(np.int32)

    @cached_property
    def firsts(self) -> Ints:
        return offsets(self.counts)

    @cached_property
    def docs(self) -> Ints:
        """Each passage's document."""
        return np.arange(len(self.counts), dtype=np.int32).repeat(self.counts)

    @cached_property
    def sizes(self) -> Floats:
        """Each passage's length."""
        return (self.lengths / self.counts).astype(np.float32).repeat(self.counts)

    @cached_property
    def total(self) -> int:
        return int(self.firsts[-1])

    def tally(self, postings: Postings) -> Sparse:
        """Return the (terms, passages) frequencies."""
        docs, starts = postings.docs, postings.starts
        weights = np.maximum(postings.weights, 1e-6)  # A posting matches even with no weight.
        if len(postings.positions):
            counts, positions = postings.counts, postings.positions
            docs, starts = docs.repeat(counts), offsets(counts)[starts]
            weights = (weights / counts).repeat(counts) * emphasis(positions, self.cutting)
        columns = self.firsts[docs]
        if self.total > len(self.counts):
            # Positions outrun the length where stop words leave gaps. Wrapping keeps passages even.
            columns += (postings.positions // self.sizes[columns]).astype(int) % self.counts[docs]
        shape = len(postings.terms), self.total
        matrix = scipy.sparse.csr_array(
            (weights.astype(np.float32), columns, starts), shape, copy=True
        )
        matrix.sum_duplicates()
        return matrix
