"""A numbered list of strings that is searched where it lies, with no dictionary to build."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from zlib import crc32

import numpy as np

from hypergeo_whoosh.core.arrays import Ints, offsets


@dataclass(frozen=True)
class Lexicon:
    """UTF-8 `text` cut at `starts`; `hashes` is sorted, and `numbers` says whose each one is."""

    text: Ints
    starts: Ints
    hashes: Ints
    numbers: Ints

    @classmethod
    def of(cls, strings: Iterable[str]) -> Lexicon:
        encoded = [string.encode() for string in strings]
        hashes = np.fromiter(map(crc32, encoded), np.uint32)
        numbers = hashes.argsort(kind="stable").astype(np.int32)
        starts = offsets(np.fromiter(map(len, encoded), np.int64))
        return cls(np.frombuffer(b"".join(encoded), np.uint8), starts, hashes[numbers], numbers)

    @cached_property
    def _views(self) -> tuple[memoryview, ...]:
        return self.text.data, self.starts.data, self.hashes.data, self.numbers.data

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, number: int) -> str:
        text, starts, _, _ = self._views
        return str(text[starts[number] : starts[number + 1]], "utf-8")

    def find(self, string: str) -> int:
        """Return the string's number, or -1."""
        text, starts, hashes, numbers = self._views
        encoded = string.encode(errors="replace")
        wanted = crc32(encoded)
        slot = bisect_left(hashes, wanted)
        while slot < len(hashes) and hashes[slot] == wanted:
            number = numbers[slot]
            if text[starts[number] : starts[number + 1]] == encoded:
                return number
            slot += 1
        return -1
