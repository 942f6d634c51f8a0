"""Find the pinned words and phrases that a query may hold, without analysing them all.

Ten thousand rules take half a second to analyse, so a long list's directory is saved beside it.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from zlib import crc32

import numpy as np

from hypergeo_whoosh.core.arrays import Ints
from hypergeo_whoosh.core.text.vocabulary import key_of

type Analyze = Callable[[str], list[str]]

SHORT = 64  # A list of up to this many phrases is analysed when it is first needed.


class Directory:
    """Each sorted entry has the hash of a key in its upper half, and a phrase's number below."""

    def __init__(self, phrases: Collection[str], entries: Ints) -> None:
        self._phrases, self.entries = phrases, entries

    @classmethod
    def of(cls, phrases: Collection[str], analyzers: Iterable[Analyze]) -> Directory:
        """File each phrase under its rarest word, by both keys that a model may give to that."""
        entries = set[int]()
        uses = Counter(" ".join(phrases).split())
        for analyze in analyzers:
            for number, phrase in enumerate(phrases):
                by_rarity = sorted(phrase.split(), key=uses.__getitem__)
                for term in next(filter(None, map(analyze, by_rarity)), ()):
                    entries.update(_first(key_of(term, stem)) + number for stem in (True, False))
        return cls(phrases, np.sort(np.fromiter(entries, np.uint64)))

    def find(self, key: str) -> list[str]:
        """Return the phrases that are filed under a key, and now and then another."""
        entries, first, found = self._view, _first(key), []
        at = bisect_left(entries, first)
        while at < len(entries) and (number := entries[at] - first) < 1 << 32:
            found.append(self._numbered[number])
            at += 1
        return found

    @cached_property
    def _view(self) -> memoryview:
        return self.entries.data

    @cached_property
    def _numbered(self) -> list[str]:
        return list(self._phrases)


def _first(key: str) -> int:
    return crc32(key.encode(errors="replace")) << 32
