"""What a segment holds, counted: the input of training and of placing."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import scipy

from hypergeo_whoosh.core.arrays import Bools, Floats, Ints, Sparse, offsets
from hypergeo_whoosh.core.text.passages import Passages, Postings
from hypergeo_whoosh.core.text.spellings import Spellings

_SPREAD = 8  # A document's positions may reach this many times its terms; later ones are ignored.


@dataclass(frozen=True)
class RunningText:
    """The term at each position of each document, end to end. A gap, -1, closes each document."""

    terms: Ints
    starts: Ints

    @classmethod
    def of(cls, chunks: list[tuple[Ints, Ints, Ints]], frequencies: Ints, size: int) -> RunningText:
        """`chunks` has (terms, documents, positions) of occurrences.

        Where several terms share a position, such as an identifier and its first part, the
        commonest is kept.
        """
        counts, ends = np.zeros(size, np.int64), np.zeros(size, np.int32)
        for _, docs, positions in chunks:
            counts += np.bincount(docs, minlength=size)
            np.maximum.at(ends, docs, positions + 1)
        lengths = np.minimum(ends, _SPREAD * (counts + _SPREAD))
        starts = offsets(lengths + 1)
        commonest = (-frequencies).argsort(kind="stable").astype(np.int32)
        ranks = commonest.argsort().astype(np.int32)
        best = np.full(starts[-1], len(ranks), np.int32)
        for terms, docs, positions in chunks:
            kept = (positions >= 0) & (positions < lengths[docs])
            np.minimum.at(best, (starts[docs] + positions)[kept], ranks[terms[kept]])
        return cls(np.append(commonest, np.int32(-1))[best], starts)

    def docs(self) -> Ints:
        """Return each position's document."""
        return np.arange(len(self.starts) - 1, dtype=np.int32).repeat(np.diff(self.starts))


@dataclass(frozen=True)
class Tally:
    """One field of one segment. `terms` is sorted."""

    terms: list[str]
    matrix: Sparse  # (terms, passages) frequencies, in which a document's first words count more.
    plain: Sparse  # (terms, documents) frequencies, as Whoosh counts them.
    occurrences: Floats  # Of each term, in the documents to learn from.
    passages: Passages
    text: RunningText
    spellings: Spellings

    @classmethod
    def of(
        cls,
        chunks: Iterable[Postings],
        passages: Passages,
        learnable: Bools,
        spell: Callable[[list[str], Sparse], Spellings],
    ) -> Tally:
        terms: list[str] = []
        by_passage, by_document, positions = [], [], []
        for postings in chunks:
            if len(postings.positions):
                numbers = np.arange(len(terms), len(terms) + len(postings.terms), dtype=np.int32)
                columns = numbers.repeat(np.diff(postings.starts)), postings.docs
                owners, docs = (column.repeat(postings.counts) for column in columns)
                positions.append((owners, docs, postings.positions))
            terms += postings.terms
            by_passage.append(passages.tally(postings))
            parts = postings.weights, postings.docs, postings.starts
            by_document.append(scipy.sparse.csr_array(parts, (len(postings.terms), len(learnable))))
        matrix, plain = (scipy.sparse.vstack(blocks, "csr") for blocks in (by_passage, by_document))
        text = RunningText.of(positions, np.diff(plain.indptr), len(learnable))
        return cls(terms, matrix, plain, plain @ learnable, passages, text, spell(terms, plain))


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
