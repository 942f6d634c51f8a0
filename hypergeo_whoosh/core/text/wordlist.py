"""Find the strings of a sorted lexicon that begin with a text, or that are spelt much like it."""

from bisect import bisect_left
from functools import cached_property
from zlib import crc32

import numpy as np

from hypergeo_whoosh.core.arrays import Ints, offsets
from hypergeo_whoosh.core.text.lexicon import Lexicon

LONGEST = 64  # Characters. Anything longer is no word and no name.
_STEP = 8  # Every so many strings are kept decoded, so that most of a bisection runs in C.


class Wordlist:
    """Nothing is worked out until a word is misspelt or unfinished."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self._hashes = lexicon, lexicon.hashes.data

    def beginning(self, prefix: str) -> range:
        """Return the numbers of the strings with a prefix."""
        first, lexicon = self._place(prefix), self.lexicon
        for end in range(first, min(first + 3, len(lexicon))):  # Most prefixes have few strings.
            if not lexicon[end].startswith(prefix):
                return range(first, end)
        return range(first, self._place(prefix + "\U0010ffff"))

    def begins(self, prefix: str) -> bool:
        place = self._place(prefix)
        return place < len(self.lexicon) and self.lexicon[place].startswith(prefix)

    def prefixes(self, word: str) -> list[int]:
        """Return the lengths of the strings that a word seems to begin with, by their hashes."""
        hashes, found = self._hashes, []
        for length in range(2, len(word) - 1):
            wanted = crc32(word[:length].encode())
            if wanted in hashes[(slot := bisect_left(hashes, wanted)) : slot + 1]:
                found.append(length)
        return found

    def near(self, word: str, edits: int) -> list[int]:
        """Return the numbers of the few strings that can be within some edits of a word.

        An edit adds at most one letter and takes at most one away, whatever their order.
        """
        numbers, bags, starts = self._bags
        first, last = starts[max(len(word) - edits, 0)], starts[min(len(word) + edits, LONGEST) + 1]
        bag, bags = np.uint64(_bag(word)), bags[first:last]
        close = (np.bitwise_count(bags & ~bag) <= edits).nonzero()[0]
        close = close[np.bitwise_count(bag & ~bags.take(close)) <= edits]
        return numbers[first:last].take(close).tolist()

    def _place(self, text: str) -> int:
        end = bisect_left(self._landmarks, text) * _STEP
        return bisect_left(self.lexicon, text, max(end - _STEP, 0), min(end, len(self.lexicon)))

    @cached_property
    def _landmarks(self) -> list[str]:
        return [self.lexicon[number] for number in range(0, len(self.lexicon), _STEP)]

    @cached_property
    def _bags(self) -> tuple[Ints, Ints, list[int]]:
        """The strings' numbers and `_bag`s, the shortest first, and where each length starts."""
        text, starts = self.lexicon.text, self.lexicon.starts
        codes = np.frombuffer(text.tobytes().decode().encode("utf-32-le"), "<u4")
        if len(codes) < len(text):  # Count in characters, not in bytes.
            starts = offsets(text & 0xC0 != 0x80)[starts]
        lengths = np.minimum(np.diff(starts), LONGEST + 1).astype(np.uint8)
        numbers = lengths.argsort(kind="stable")
        bounds = offsets(np.bincount(lengths, minlength=LONGEST + 2)).tolist()
        firsts, bags = starts[numbers], np.zeros(bounds[LONGEST + 1], np.uint64)
        for at in range(min(LONGEST, int(lengths.max(initial=0)))):
            longer = slice(bounds[at + 1], len(bags))
            bits = np.uint64(1) << (codes.take(firsts[longer] + at) & 31)
            bags[longer] |= bits | (bags[longer] & bits) << 32
        return numbers.astype(np.int32), bags, bounds


def _bag(word: str) -> int:
    """A bit for each letter that a word has, and another for each that it has twice."""
    bag = 0
    for letter in word:
        bit = 1 << (ord(letter) & 31)
        bag |= bit | (bag & bit) << 32
    return bag
