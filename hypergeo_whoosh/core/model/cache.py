"""One segment's documents, laid on a model's frozen maps."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import scipy

from hypergeo_whoosh.core.arrays import Ints, Rows, Sparse, chunks, offsets, selection
from hypergeo_whoosh.core.model.impacts import BM25, as_relatives, impacts
from hypergeo_whoosh.core.model.model import Model, Projector, TextField
from hypergeo_whoosh.core.model.sketches import Sketches, sketch
from hypergeo_whoosh.core.text.corpus import Tally

_ENTRIES = 1 << 20  # Impacts computed at once.
_DOCUMENTS = 1 << 13  # Document vectors computed at once.


@dataclass(frozen=True)
class FieldIndex:
    """`impacts` has a row of passages for each of the sorted `keys`.

    A key is a word, or the vocabulary's size plus a term's number for that form alone.
    """

    keys: Ints
    impacts: Rows
    contents: Rows  # A row of weighted words for each document.
    new_forms: tuple[str, ...] = ()  # Inflections of known words that training never saw.

    @cached_property
    def _keys(self) -> memoryview:
        return self.keys.data

    def __getitem__(self, key: int) -> tuple[Ints, Ints] | None:
        keys = self._keys
        row = bisect_left(keys, key)
        return self.impacts[row] if row < len(keys) and keys[row] == key else None


@dataclass(frozen=True)
class Placement:
    fields: tuple[FieldIndex, ...]
    sketches: Sketches
    nodes: Ints  # Each document's node on the document map.
    members: Ints  # The documents in node order,
    member_starts: Ints  # and where each node's begin.
    categories: Ints  # Each document's weightiest word category, or -1.


@dataclass(frozen=True)
class Reading:
    """A tally in a vocabulary's numbers."""

    tally: Tally
    words: Ints
    forms: Ints
    contents: Rows

    @classmethod
    def of(cls, tally: Tally, projector: Projector, field: TextField) -> Reading:
        words, forms = projector.vocabulary.find_all(tally.terms, field.stemmed)
        return cls(tally, words, forms, projector.contents(tally, words))


def joined_contents(readings: Sequence[Reading], docs: Ints, width: int) -> Sparse:
    """Return some documents' (docs, width) contents over all fields."""
    total = scipy.sparse.csr_array((len(docs), width), dtype=np.float32)
    for reading in readings:
        numbers, weights, sizes = reading.contents.take(docs)
        total += Rows(offsets(sizes), numbers, weights).matrix(width)
    return total


def place(model: Model, readings: Sequence[Reading]) -> Placement:
    docs = np.arange(len(readings[0].tally.passages.lengths))
    blocks = [_locate(model, readings, docs[span]) for span in chunks(len(docs), _DOCUMENTS)]
    sketches, node_blocks, category_blocks = zip(*blocks, strict=True)
    nodes = np.concatenate(node_blocks)
    return Placement(
        tuple(_index(model, *pair) for pair in zip(model.fields, readings, strict=True)),
        Sketches.stack(sketches),
        nodes,
        nodes.argsort(kind="stable").astype(np.int32),
        offsets(np.bincount(nodes, minlength=len(model.document_map.lattice))),
        np.concatenate(category_blocks),
    )


def _locate(model: Model, readings: Sequence[Reading], docs: Ints) -> tuple[Sketches, Ints, Ints]:
    contents = joined_contents(readings, docs, model.projector.width)
    mapped, entries = contents[:, : model.vocabulary.mapped], contents.tocoo()
    vectors = model.projector.vectors(mapped)
    histograms = mapped @ selection(model.categories, len(model.word_map.lattice))
    return (
        sketch(vectors, entries.row, entries.col, entries.data),
        model.document_map.winners(vectors)[:, 0].astype(np.int32),
        _heaviest(histograms),
    )


def _heaviest(matrix: Sparse) -> Ints:
    """Each row's column of the largest value, or -1; scipy's `argmax` loops in Python."""
    columns = np.full(matrix.shape[0], -1, np.int32)
    sizes = np.diff(matrix.indptr)
    if matrix.nnz:
        peaks = np.maximum.reduceat(matrix.data, matrix.indptr[:-1][sizes > 0])
        tied = np.where(matrix.data == peaks.repeat(sizes[sizes > 0]), matrix.indices, -1)
        columns[sizes > 0] = np.maximum.reduceat(tied, matrix.indptr[:-1][sizes > 0])
    return columns


def _index(model: Model, field: TextField, reading: Reading) -> FieldIndex:
    keys, mix = _mix(model, reading)
    frequencies = reading.tally.matrix.astype(np.complex64)
    damping = BM25().damping(reading.tally.passages.sizes, field.passage_size)
    work = offsets(np.diff(frequencies.indptr)[mix.indices])[mix.indptr]
    cuts = work[:-1].searchsorted(np.arange(_ENTRIES, work[-1], _ENTRIES))
    spans = pairwise([0, *cuts.tolist(), len(keys)])
    blocks = [impacts(mix[start:end], frequencies, damping, model.settings) for start, end in spans]
    terms, find = reading.tally.terms, model.vocabulary.terms.find
    lone = ((reading.words >= 0) & (reading.forms < 0)).nonzero()[0].tolist()
    new_forms = tuple(terms[index] for index in lone if find(terms[index]) < 0)
    return FieldIndex(keys, Rows.stack(blocks), reading.contents, new_forms)


def _mix(model: Model, reading: Reading) -> tuple[Ints, Sparse]:
    """Return the keys that occur in a segment, and what each of its terms counts for them."""
    words, forms, mapped = reading.words, reading.forms, model.vocabulary.mapped
    known, inflected = (words >= 0).nonzero()[0], (forms >= 0).nonzero()[0]
    terms_of_words = selection(np.where(words < mapped, words, -1), mapped).T
    related = (model.relatives.matrix(mapped) @ terms_of_words).tocoo()
    keys, rows = np.unique(
        np.concatenate([words[known], len(model.vocabulary) + forms[inflected], related.row]),
        return_inverse=True,
    )
    columns = np.concatenate([known, inflected, related.col]).astype(np.int32)
    own = np.ones(len(known) + len(inflected), np.complex64)
    values = np.concatenate([own, as_relatives(related.data, model.settings)])
    mix = scipy.sparse.csr_array(
        (values, (rows.astype(np.int32), columns)), (len(keys), len(words))
    )
    return keys.astype(np.int32), mix
