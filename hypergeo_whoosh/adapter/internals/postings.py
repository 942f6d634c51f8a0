"""Read a segment's postings into arrays, straight from Whoosh's blocks.

Whoosh's matchers cost a Python call for each posting; here a block costs a few. The layout
(the "W3" codec) is shared by Whoosh and its forks, and the tests compare it with their matchers.
"""

import struct
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import accumulate, chain, compress, count
from pickle import load, loads
from typing import Any

import numpy as np
from isal.isal_zlib import decompress
from whoosh import formats
from whoosh.codec.whoosh3 import LENGTHS_COLUMN
from whoosh.reading import SegmentReader
from whoosh.util.numeric import byte_to_length

from hypergeo_whoosh.core.arrays import Ints, offsets, ranges
from hypergeo_whoosh.core.text.passages import Postings

# Document frequency, first and last document, and the offset and length of the blocks.
_TERM_INFO = struct.Struct("!5xI6xIIqi")
_ABSENT = bytes(_TERM_INFO.size)
_LENGTHS = np.array([byte_to_length(byte) for byte in range(256)], np.int32)
_CHUNK = 400_000  # Postings held as Python objects at once.
_REPEATING = 500  # Among this many postings, most have the same positions as another.


def read_terms(
    leaf: SegmentReader,
    fieldname: str,
    terms: Iterable[str | bytes],
    *,
    positions: bool = False,
    within: Ints | None = None,
) -> Postings:
    """Read some terms' postings, deleted documents included; `within` is sorted documents."""
    lookup, key = leaf._terms._tindex.get, leaf._terms._keycoder
    encoded = (term if isinstance(term, bytes) else term.encode(errors="replace") for term in terms)
    entries = [(term, lookup(key(fieldname, term), _ABSENT)) for term in encoded]
    return _decode(leaf, fieldname, entries, positions, within)


def read_field(
    leaf: SegmentReader, fieldname: str, *, positions: bool = False, within: Ints | None = None
) -> Iterator[Postings]:
    """Stream a field's postings in chunks of whole terms; there is always one chunk."""
    chunk, size = [], 0
    for entry in _entries(leaf, fieldname):
        frequency, first, last, _, _ = _TERM_INFO.unpack(entry[1])
        if within is None or (first <= within[-1] and last >= within[0]):
            chunk.append(entry)
            size += frequency
        if size >= _CHUNK:
            yield _decode(leaf, fieldname, chunk, positions, within)
            chunk, size = [], 0
    yield _decode(leaf, fieldname, chunk, positions, within)


def read_lexicon(leaf: SegmentReader, fieldname: str) -> list[str]:
    return [term.decode(errors="replace") for term, _ in _entries(leaf, fieldname)]


def is_readable(leaf: SegmentReader) -> bool:
    """Tell whether a segment has these blocks; a `BufferedWriter`'s buffer does not."""
    return hasattr(leaf._terms, "_tindex")


def read_lengths(leaf: SegmentReader, fieldname: str) -> Ints:
    """Return each document's length in a field, rounded as Whoosh scores it."""
    codes = np.zeros(leaf.doc_count_all(), np.uint8)
    if column := leaf._perdoc._cached_reader(f"_{fieldname}_len", LENGTHS_COLUMN):
        stored = column._dbfile.get(column._basepos, column._count)
        codes[: len(stored)] = np.frombuffer(stored, np.uint8)
    return _LENGTHS[codes]


def _entries(leaf: SegmentReader, fieldname: str) -> Iterator[tuple[bytes, bytes]]:
    prefix = leaf._terms._keycoder(fieldname, b"")
    for key, info in leaf._terms._tindex.items_from(prefix):
        if key[:2] != prefix:
            return
        yield key[2:], info


def _decode(
    leaf: SegmentReader,
    fieldname: str,
    entries: list[tuple[bytes, bytes]],
    positions: bool,
    within: Ints | None,
) -> Postings:
    form = leaf.schema[fieldname].format
    positions = positions and form.supports("positions")
    wanted = None if within is None else within.tolist()
    members = set(wanted or ())
    fetch = leaf._terms._postfile.get
    frequencies, starts = [], [0]
    docs: list[int] = []
    weights: list[float] = []
    values: list[bytes] = []
    for _, info in entries:
        frequency, _, _, offset, length = _TERM_INFO.unpack(info)
        for gaps, masses, payloads in _blocks(fetch(offset, length), wanted):
            ids: Iterable[int] = accumulate(gaps)
            if masses is None or isinstance(masses, float):  # Equal weights are stored once.
                masses = [1.0 if masses is None else masses] * len(gaps)
            if wanted is not None:
                kept = list(map(members.__contains__, ids))
                ids, masses = compress(accumulate(gaps), kept), compress(masses, kept)
                payloads = compress(payloads or (), kept)
            docs += ids
            weights += masses
            if positions:
                values += payloads
        frequencies.append(frequency)
        starts.append(len(docs))
    return Postings(
        [term.decode(errors="replace") for term, _ in entries],
        np.array(frequencies, np.int32),
        np.array(starts, np.int32),
        np.array(docs, np.int32),
        np.array(weights, np.float32),
        *_positions(form, values),
    )


def _blocks(raw: bytes, wanted: list[int] | None) -> Iterator[Any]:
    """Yield the (id gaps, weights, values) of each block that may hold a wanted document."""
    stream, start, previous = BytesIO(raw), 4, -1
    while start < len(raw):
        stream.seek(start + 4)
        start += 4 + abs(int.from_bytes(raw[start : start + 4], signed=True))
        _, last, _, compressed, _, _ = load(stream)
        if wanted is None or bisect_left(wanted, previous + 1) < bisect_left(wanted, last + 1):
            data = raw[stream.tell() : start]
            yield loads(decompress(data) if compressed else data)
        previous = last


def _positions(form: formats.Format, values: list[bytes]) -> tuple[Ints, Ints]:
    """Return how many positions each posting has, and all of them end to end."""
    if len(values) < _REPEATING:
        return _unpickled(form, values)
    numbers = dict(zip(dict.fromkeys(values), count()))
    counts, places = _unpickled(form, list(numbers))
    chosen = np.fromiter(map(numbers.__getitem__, values), np.intp, len(values))
    return counts[chosen], places[ranges(offsets(counts)[chosen], counts[chosen])]


def _unpickled(form: formats.Format, values: list[bytes]) -> tuple[Ints, Ints]:
    if not values:
        return np.zeros(0, np.int32), np.zeros(0, np.int32)
    counts = np.frombuffer(b"".join([value[:4] for value in values]), ">i4").astype(np.int32)
    if type(form) is not formats.Positions:
        places = chain.from_iterable(map(form.decode_positions, values))
        return counts, np.fromiter(places, np.int32)
    gaps = np.fromiter(chain.from_iterable(loads(value[4:]) for value in values), np.int64)
    sums = offsets(gaps)
    return counts, (sums[1:] - sums[offsets(counts)[:-1]].repeat(counts)).astype(np.int32)
