"""A segment never changes, so what we work out from one serves every searcher that opens it."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from threading import Lock
from typing import Any

import numpy as np
from whoosh.reading import IndexReader, SegmentReader

from hypergeo_whoosh.adapter.index.fields import is_stemmed, sole_term
from hypergeo_whoosh.adapter.internals.postings import read_field, read_lengths
from hypergeo_whoosh.core.arrays import Bools, Ints
from hypergeo_whoosh.core.model.cache import Cache
from hypergeo_whoosh.core.model.meanings import Encodings
from hypergeo_whoosh.core.model.model import Model
from hypergeo_whoosh.core.settings import Cutting
from hypergeo_whoosh.core.text.corpus import Tally
from hypergeo_whoosh.core.text.passages import Passages
from hypergeo_whoosh.core.text.spellings import Spellings
lazy from hypergeo_whoosh.core.model.placing import Reading, place

_REMEMBERED = 256


class Segment:
    """What is known of a segment under one model. It holds no reader, since readers close."""

    def __init__(self, key: str) -> None:
        self.key = key
        self.cache: Cache | None = None
        self.stored = False  # Whether the cache is on disk.
        self._memory: dict[Hashable, Any] = {}

    def remember[Value](self, key: Hashable, compute: Callable[[], Value]) -> Value:
        value = self._memory.get(key)
        if value is None:
            if len(self._memory) >= _REMEMBERED:
                self._memory.clear()
            value = self._memory[key] = compute()
        return value


@dataclass(frozen=True)
class Leaf:
    """A segment as one searcher has it open: its documents are `start` to `start + size`."""

    reader: SegmentReader
    start: int
    size: int
    segment: Segment

    def local(self, docs: Ints) -> Ints:
        """Return this segment's own numbers for its share of some sorted documents."""
        first, last = docs.searchsorted([self.start, self.start + self.size])
        return docs[first:last] - self.start

    def lengths(self, fieldname: str) -> Ints:
        read = partial(read_lengths, self.reader, fieldname)
        return self.segment.remember(("lengths", fieldname), read)

    def live(self) -> Bools:
        live = np.ones(self.size, bool)
        live[np.fromiter(self.reader.segment().deleted_docs(), int)] = False
        return live

    def tally(self, fieldname: str, cutting: Cutting, learnable: Bools) -> Tally:
        field = self.reader.schema[fieldname]
        passages = Passages(self.lengths(fieldname), field.supports("positions"), cutting)
        texts = self._texts(fieldname) if field.stored and is_stemmed(field) else ()
        spell = partial(Spellings.of, texts, partial(sole_term, field))
        return Tally.of(
            read_field(self.reader, fieldname, positions=True), passages, learnable, spell
        )

    def tallies(self, model: Model) -> list[Tally]:
        nothing = np.zeros(self.size, bool)
        return [self.tally(field.name, model.cutting, nothing) for field in model.fields]

    def place(self, model: Model, known: Iterable[Encodings]) -> Cache:
        pairs = zip(self.tallies(model), model.fields, strict=True)
        return place(
            model, [Reading.of(tally, model.projector, field) for tally, field in pairs], known
        )

    def cache(self, model: Model, placing: Lock, known: Callable[[], Iterable[Encodings]]) -> Cache:
        """Return the segment's cache. If it has none, one thread places it and the others wait."""
        if cache := self.segment.cache:
            return cache
        with placing:
            cache = self.segment.cache = self.segment.cache or self.place(model, known())
        return cache

    def _texts(self, fieldname: str) -> Iterator[str]:
        for doc in range(self.size):
            text = self.reader.stored_fields(doc).get(fieldname)
            yield text if isinstance(text, str) else ""


def leaves_of(reader: IndexReader, segment: Callable[[SegmentReader], Segment]) -> list[Leaf]:
    return [
        Leaf(leaf, start, leaf.doc_count_all(), segment(leaf))
        for leaf, start in reader.leaf_readers()
        if isinstance(leaf, SegmentReader)  # An empty index has one reader of another kind.
    ]
