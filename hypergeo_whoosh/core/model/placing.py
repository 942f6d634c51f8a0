"""Lay one segment's documents on a model's frozen maps, which gives its cache."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise, product

import numpy as np
import scipy

from hypergeo_whoosh.core.arrays import (
    Floats,
    Ints,
    Rows,
    Sparse,
    chunks,
    narrow,
    offsets,
    ranges,
    selection,
)
from hypergeo_whoosh.core.model.cache import Cache, FieldCache, Titles, term_hashes
from hypergeo_whoosh.core.model.impacts import BM25, Evidence, coverage, impacts, soften
from hypergeo_whoosh.core.model.meanings import Encodings
from hypergeo_whoosh.core.model.model import Model, TextField, views_of
from hypergeo_whoosh.core.model.pairs import Pairs
from hypergeo_whoosh.core.model.projector import Projector
from hypergeo_whoosh.core.model.relatives import Grade
from hypergeo_whoosh.core.model.sketches import ONE, Sketches, sketch
from hypergeo_whoosh.core.text.corpus import Tally
from hypergeo_whoosh.core.text.lexicon import Lexicon

_ENTRIES = 1 << 20  # Impacts computed at once.
_WORDS = (
    1 << 13
)  # Words computed at once. Their rows are then numbered in 16 bits, which sort fast.
_DOCUMENTS = 1 << 13  # Document vectors computed at once.


@dataclass(frozen=True)
class Reading:
    """A tally in a vocabulary's numbers: each term's word, and each document's weighted words."""

    tally: Tally
    words: Ints
    contents: Rows

    @classmethod
    def of(cls, tally: Tally, projector: Projector, field: TextField) -> Reading:
        words = projector.vocabulary.find_all(tally.terms, field.stemmed)
        return cls(tally, words, projector.contents(tally, words))


def joined_contents(readings: Sequence[Reading], docs: Ints, width: int) -> Sparse:
    """Return some documents' (docs, width) contents over all fields."""
    total = scipy.sparse.csr_array((len(docs), width), dtype=np.float32)
    for reading in readings:
        numbers, weights, sizes = reading.contents.take(docs)
        total += Rows(offsets(sizes), numbers, weights).matrix(width)
    return total


def place(model: Model, readings: Sequence[Reading], known: Iterable[Encodings]) -> Cache:
    """`known` has the documents that the model's encoder has seen, in any segment."""
    encodings = _encodings(model, readings, known)
    counts = np.max([reading.tally.passages.counts for reading in readings], axis=0)
    docs = np.arange(len(counts), dtype=np.int32)
    blocks = [
        _locate(model, readings, encodings, docs[span]) for span in chunks(len(docs), _DOCUMENTS)
    ]
    sketches, node_blocks, category_blocks = zip(*blocks, strict=True)
    nodes, extra = np.concatenate(node_blocks), counts * (counts > 1)
    return Cache(
        tuple(_field(model, field, reading, extra) for field, reading in enumerate(readings)),
        docs.repeat(extra),
        Sketches.stack(sketches),
        (digests([readings[model.fields.index(model.longest())].tally]) >> 32).astype(np.uint32),
        nodes,
        nodes.argsort(kind="stable").astype(np.int32),
        offsets(np.bincount(nodes, minlength=len(model.document_map.lattice))),
        np.concatenate(category_blocks),
        encodings,
    )


def _locate(
    model: Model, readings: Sequence[Reading], encodings: Encodings, docs: Ints
) -> tuple[Sketches, Ints, Ints]:
    contents = joined_contents(readings, docs, model.projector.width)
    mapped, entries = contents[:, : model.vocabulary.mapped], contents.tocoo()
    topics = model.meanings.topics(encodings.vectors[docs, 0]) if model.meanings else None
    vectors = model.projector.vectors(mapped, topics)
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


def digests(tallies: Sequence[Tally]) -> Ints:
    """Hash each document's terms with their frequencies, which also depend on their order."""
    total = np.zeros(len(tallies[0].passages.counts), np.uint64)
    for tally in tallies:
        total *= np.uint64(31)  # The same text in another field is another document.
        entries = tally.matrix.tocoo()
        weights = entries.data.view(np.uint32) | np.uint64(1)
        np.add.at(
            total, tally.passages.docs[entries.col], term_hashes(tally.terms)[entries.row] * weights
        )
    return total


def _encodings(model: Model, readings: Sequence[Reading], known: Iterable[Encodings]) -> Encodings:
    """Recall the documents' encodings, and guess those that are not known."""
    if not (meanings := model.meanings):
        return Encodings.none()
    views, tallies = views_of(model.fields), [reading.tally for reading in readings]
    found = Encodings.recall(digests(tallies), len(views), len(meanings.probe), known)
    new = (~found.encoded).nonzero()[0]
    for span, (view, fields) in product(chunks(len(new), _DOCUMENTS), enumerate(views)):
        contents = joined_contents([readings[f] for f in fields], new[span], model.projector.width)
        found.vectors[new[span], view] = meanings.guess(contents, view).clip(-ONE, ONE).round()
    return found


def _field(model: Model, index: int, reading: Reading, extra: Ints) -> FieldCache:
    """`extra` is how many slots each document has for its passages."""
    field, tally, passages = model.fields[index], reading.tally, reading.tally.passages
    size, cut = len(extra), passages.counts > 1
    slots = ranges(np.where(cut, size + offsets(extra)[:-1], np.arange(size)), passages.counts)
    sizes = np.zeros(size + extra.sum(), np.float32)
    sizes[:size], sizes[slots] = passages.lengths, passages.sizes

    damping, plain = BM25().damping(sizes[:size], field.length), tally.plain
    scores = impacts(np.maximum(plain.data, 0), damping[plain.indices])
    words, word_rows = _word_rows(model, reading, slots, BM25().damping(sizes, field.passage_size))
    known = reading.words >= 0
    numbers = np.where(known, words.searchsorted(reading.words), len(words) + np.arange(len(known)))
    learnt = model.vocabulary.terms.find
    return FieldCache(
        Lexicon.of(tally.terms),
        Rows(plain.indptr, narrow(plain.indices, size), scores),
        words,
        word_rows,
        Pairs.of(tally.text, numbers, damping),
        Titles.of(tally, index in model.titles),
        tally.spellings,
        sizes,
        reading.contents,
        tuple(term for term in compress(tally.terms, known.tolist()) if learnt(term) < 0),
    )


def _word_rows(model: Model, reading: Reading, slots: Ints, damping: Floats) -> tuple[Ints, Rows]:
    """Return the words that occur or have a relative that does, and their rows for each grade."""
    ranking, count, width = model.ranking, len(model.vocabulary), len(damping)
    own = selection(reading.words, count).T.tocsr() @ reading.tally.matrix
    own = scipy.sparse.csr_array(
        (own.data, slots.astype(np.int32)[own.indices], own.indptr), (count, width)
    )
    own.sort_indices()
    mixes = {Grade.OWN: scipy.sparse.eye_array(count, format="csr", dtype=np.float32)}
    for grade in list(Grade)[1:]:
        mixes[grade] = model.relatives.matrix(grade)
        mixes[grade].resize(count, count)
    work = np.sum([mix.sign() @ np.diff(own.indptr) for mix in mixes.values()], axis=0)
    words = work.nonzero()[0]
    ends = offsets(work[words].astype(np.int64))
    cuts = ends[:-1].searchsorted(np.arange(_ENTRIES, ends[-1], _ENTRIES)).tolist()

    blocks = []
    for first, last in pairwise([*sorted({0, *cuts, *range(0, len(words), _WORDS)}), len(words)]):
        parts = []
        for grade, mix in mixes.items():
            chosen = words[first:last]
            matrix = mix[chosen] @ own if grade else own[chosen]
            if grade > Grade.STAND_IN:
                matrix.data[matrix.data < ranking.min_evidence] = 0
                matrix.eliminate_zeros()
            matrix.sort_indices()
            places = (np.arange(last - first) << 32).repeat(np.diff(matrix.indptr)) | matrix.indices
            parts.append(Evidence.of(places, matrix.data, grade))
        places, soft, grades = soften(parts)
        rows, columns = (places >> 32).astype(np.uint16), places.astype(np.int32)
        floor, share = coverage(grades, ranking), 1 - ranking.coverage_share
        scores = impacts(soft, damping[columns], floor, share)
        rows = rows * len(Grade) + grades
        order = rows.argsort(kind="stable")
        starts = offsets(np.bincount(rows, minlength=(last - first) * len(Grade)))
        blocks.append(Rows(starts, narrow(columns, width)[order], scores[order]))
    return words.astype(np.int32), Rows.stack(blocks)
