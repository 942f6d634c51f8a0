"""Find the pinned words and phrases that a query may hold, without analysing them all.

Ten thousand rules take a second to analyse, so a long list's directory is saved beside it.
"""

import json
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from zlib import crc32

import numpy as np

from hypergeo_whoosh.core.arrays import Ints
from hypergeo_whoosh.core.text import inflections
from hypergeo_whoosh.core.text.vocabulary import key_of

type Analyze = Callable[[str], list[str]]

SHORT = 64  # A list of up to this many phrases is analysed when it is first needed.


class Directory:
    """Each sorted entry has the hash of a key in its upper half, and a phrase's number below."""

    def __init__(self, phrases: Collection[str], entries: Ints) -> None:
        self._phrases, self._entries = list(phrases), entries.data

    @classmethod
    def of(cls, phrases: Collection[str], analyze: Analyze, field: str, saved: bytes) -> Directory:
        """Use what was saved, unless it is damaged or was made for other phrases or fields."""
        fields, _, entries = saved[4:].partition(b"\n")
        if saved and saved[:4] == _checksum(phrases, saved[4:]) and field in json.loads(fields):
            return cls(phrases, np.frombuffer(entries, "<u8").astype(np.uint64))
        return cls(phrases, _entries(phrases, [analyze]))

    def find(self, key: str) -> list[str]:
        """Return the phrases that are filed under a key, and now and then another."""
        entries, start = self._entries, _hash(key) << 32
        first = bisect_left(entries, start)
        last = bisect_left(entries, start + (1 << 32), first)
        return [self._phrases[entry - start] for entry in entries[first:last]]


def to_bytes(phrases: Collection[str], fields: Mapping[str, Analyze]) -> bytes:
    entries = _entries(phrases, set(fields.values())).astype("<u8")
    body = json.dumps(sorted(fields)).encode() + b"\n" + entries.tobytes()
    return _checksum(phrases, body) + body


def _entries(phrases: Collection[str], analyzers: Iterable[Analyze]) -> Ints:
    """File each phrase under its rarest word, by both keys that a model may give to that."""
    entries = set[int]()
    uses = Counter(" ".join(phrases).split())
    for analyze in analyzers:
        for number, phrase in enumerate(phrases):
            by_rarity = sorted(phrase.split(), key=uses.__getitem__)
            for term in next(filter(None, map(analyze, by_rarity)), ()):
                entries.update(_hash(key_of(term, stem)) << 32 | number for stem in (True, False))
    return np.sort(np.fromiter(entries, np.uint64))


def _hash(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def _checksum(phrases: Iterable[str], body: bytes) -> bytes:
    return crc32(body, _hash("\n".join([str(inflections.RULES), *phrases]))).to_bytes(4)
