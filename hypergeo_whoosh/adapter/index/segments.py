"""A segment never changes, so what we work out from one serves every searcher that opens it."""

import os
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import blake2b
from typing import Any, TypeVar
from zlib import crc32

import numpy as np
from whoosh.reading import SegmentReader

from hypergeo_whoosh.adapter.internals.postings import is_readable, read_field, read_lengths
from hypergeo_whoosh.core.arrays import Bools, Ints
from hypergeo_whoosh.core.model.cache import Placement, Reading, place
from hypergeo_whoosh.core.model.model import Model
from hypergeo_whoosh.core.settings import Settings
from hypergeo_whoosh.core.text.corpus import Tally
from hypergeo_whoosh.core.text.passages import Passages

_REMEMBERED = 256
_SAMPLE = 4096

Value = TypeVar("Value")


def fingerprint(reader: SegmentReader) -> str:
    """Name a segment by its content. Its id comes from the global `random`, so it can recur."""
    digest = blake2b(digest_size=8)
    digest.update(f"{reader.segment().segment_id()} {reader.doc_count_all()}".encode())
    if is_readable(reader):
        # A compound file records the length of each part, and when it was written.
        parts = getattr(getattr(reader.storage(), "a", None), "_dir", {})
        stamps = sorted((name, part["length"], part["modified"]) for name, part in parts.items())
        digest.update(repr(stamps).encode())
        terms, postings = reader._terms._tindex, reader._terms._postfile
        if not stamps and postings.is_real:
            digest.update(repr(os.fstat(postings.fileno()).st_mtime).encode())
        elif not stamps or stamps[0][2] < 0:  # It was written in memory, which keeps no times.
            for file in terms.dbfile, postings:
                file.seek(0)
                digest.update(b"%d" % crc32(file.read()))
        end = terms.endofdata
        for start in range(0, end, max(_SAMPLE, end // 4)):
            digest.update(terms.dbfile.get(start, min(_SAMPLE, end - start)))
    return digest.hexdigest()


class Segment:
    """What is known of a segment under one model. It holds no reader, since readers close."""

    def __init__(self, key: str) -> None:
        self.key = key
        self.placement: Placement | None = None
        self.stored = False  # Whether the placement is on disk.
        self._memory: dict[Hashable, Any] = {}

    def remember(self, key: Hashable, compute: Callable[[], Value]) -> Value:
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

    def passages(self, fieldname: str, settings: Settings) -> Passages:
        def cut() -> Passages:
            positional = self.reader.schema[fieldname].supports("positions")
            return Passages(self.lengths(fieldname), positional, settings)

        return self.segment.remember(("passages", fieldname, settings), cut)

    def live(self) -> Bools:
        live = np.ones(self.size, bool)
        live[np.fromiter(self.reader.segment().deleted_docs(), int)] = False
        return live

    def terms_in(self, fieldnames: Sequence[str]) -> int:
        """Roughly how many terms these fields hold, as a measure of the work of reading them."""
        return sum(self.reader.field_length(name) or 20 * self.size for name in fieldnames)

    def tally(self, fieldname: str, settings: Settings, learnable: Bools) -> Tally:
        read = partial(read_field, self.reader, fieldname, positions=True)
        return Tally.of(read, self.passages(fieldname, settings), learnable)

    def readings(self, model: Model) -> list[Reading]:
        nothing = np.zeros(self.size, bool)
        return [
            Reading.of(self.tally(field.name, model.settings, nothing), model.projector, field)
            for field in model.fields
        ]

    def place(self, model: Model) -> Placement:
        return place(model, self.readings(model))
