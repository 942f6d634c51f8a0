"""Find a query's words in a text.

Analysing a whole text is slow. There is a finder for each `Habit`: the more that is known of an
analyzer, the less of the text it has to see. All give the same mentions.
"""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from hypergeo_whoosh.adapter.results.memories import LONGEST_CHUNK, Habit, Memory
from hypergeo_whoosh.core.text import needles
from hypergeo_whoosh.core.text.excerpts import Mention

_STOCK_WORD = re.compile(r"(?<!\w)(?<!\w\.)\w++(?:\.\w++)*+").match  # Only where a token starts.
# A word with one of these may be spelt unlike its term: "e-mail", "O’Brien", "café", "U.S.".
_SIGNS = r"-'`.\xaa\xad\xb2-\xba\xbc-\u1fff\u200c-\u2011‘’′\u2060-\U0010ffff"
_UNUSUAL = re.compile(rf"[{_SIGNS}](?:(?<!\.)|(?=\w\b))\S*")


class Sought(NamedTuple):
    """What to look for. Words are numbered in the order of the query, with relatives last."""

    numbers: dict[str, int]  # Each term's word.
    leading: dict[str, int]  # Those of them that decide where an excerpt lies, if they occur.
    weights: list[float]


class Finder:
    """Serves one query in one field. Mentions are returned in the order of the text."""

    def __init__(self, memory: Memory, sought: Sought) -> None:
        self.memory, self.numbers, self.leading = memory, sought.numbers, sought.leading
        self._latest: tuple[str, list[Mention]] = "", []

    def mentions(self, text: str, start: int, end: int) -> list[Mention]:
        """Return every mention in a part of a text."""
        if text is not self._latest[0]:
            tokens, numbers = self.memory.analyze(text), self.numbers
            self._latest = text, sorted((a, b, numbers[t]) for a, b, t in tokens if t in numbers)
        return [each for each in self._latest[1] if start <= each[0] and each[1] <= end]

    def leads(self, text: str, first_only: bool) -> list[Mention]:
        """Return the mentions of the leading words. With `first_only`, one is enough."""
        words = set(self.leading.values())
        return [each for each in self.mentions(text, 0, len(text)) if each[2] in words]


class ChunkFinder(Finder):
    """Has each chunk analysed once, and then remembers it."""

    def mentions(self, text: str, start: int, end: int) -> list[Mention]:
        memory, numbers, found = self.memory, self.numbers, []
        for chunk in text[start:end].split():
            start = text.find(chunk, start)
            for first, last, term in memory[chunk]:
                if term in numbers:
                    found.append((start + first, start + last, numbers[term]))
            start += len(chunk)
        return sorted(found)

    def leads(self, text: str, first_only: bool) -> list[Mention]:
        return self._likely_leads(text, first_only) or super().leads(text, first_only)

    @cached_property
    def _search_leading(self) -> needles.Search[str]:
        return needles.text_search([*map(needles.beginning, self.leading)])

    def _likely_leads(self, text: str, first_only: bool) -> list[Mention]:
        """Look where a term's beginning is written and, if a word is missing, at unusual words."""
        places = [at for _, at, _ in self._search_leading(text)]
        found = self._at(text, places, self.leading, first_only)
        if {word for _, _, word in found} != set(self.leading.values()):
            found = self._at(text, sorted([*places, *_unusual(text)]), self.leading, first_only)
        return found

    def _at(
        self, text: str, places: Iterable[int], numbers: dict[str, int], first_only: bool = False
    ) -> list[Mention]:
        """Return the mentions in the chunks that some sorted places lie in."""
        found: list[Mention] = []
        end = 0
        for at in places:
            if at >= end and not text[at].isspace():
                before = text[max(end, at - LONGEST_CHUNK) : at + 1].rsplit(None, 1)[-1]
                start = at + 1 - len(before)
                chunk = text[start : at + LONGEST_CHUNK].split(None, 1)[0]
                end = start + len(chunk)
                for first, last, term in self.memory[chunk]:
                    if term in numbers:
                        found.append((start + first, start + last, numbers[term]))
                if first_only and found:
                    break
        return sorted(found)


class BeginningFinder(ChunkFinder):
    """Reads only the chunks that hold the beginning of a term, or are unusual."""

    def mentions(self, text: str, start: int, end: int) -> list[Mention]:
        part = text[start:end]
        places = sorted([at for _, at, _ in self._search_all(part)] + _unusual(part))
        return [(start + a, start + b, word) for a, b, word in self._at(part, places, self.numbers)]

    def leads(self, text: str, first_only: bool) -> list[Mention]:
        return self._likely_leads(text, first_only)

    @cached_property
    def _search_all(self) -> needles.Search[str]:
        return needles.text_search([*map(needles.beginning, self.numbers)])


class WordFinder(Finder):
    """Reads only the words that start with the beginning of a term."""

    def __init__(self, memory: Memory, sought: Sought) -> None:
        super().__init__(memory, sought)
        self._search_all = needles.bytes_search(map(needles.word_needle, self.numbers))
        self._search_leading = self._search_all
        if 0 < len(self.leading) < len(self.numbers):
            self._search_leading = needles.bytes_search(map(needles.word_needle, self.leading))
        self._plain = "", b" "  # The latest text, and its `words_only`.

    def mentions(self, text: str, start: int, end: int) -> list[Mention]:
        terms, numbers, found = self.memory.terms, self.numbers, []
        latest, plain = self._plain
        plain = plain[start : end + 1] if text is latest else needles.words_only(text[start:end])
        for _, at, _ in self._search_all(plain):
            written = _STOCK_WORD(text, at := at + start)
            if (
                written
                and (term := terms[written[0]]) in numbers
                and (stop := written.end()) <= end
            ):
                found.append((at, stop, numbers[term]))
        return found

    def leads(self, text: str, first_only: bool) -> list[Mention]:
        terms, numbers, found = self.memory.terms, self.leading, []
        plain = needles.words_only(text)
        self._plain = text, plain
        for _, at, _ in self._search_leading(plain):
            if (written := _STOCK_WORD(text, at)) and (term := terms[written[0]]) in numbers:
                found.append((at, written.end(), numbers[term]))
                if first_only:
                    break
        return found


def finder(memory: Memory, sought: Sought) -> Finder:
    match memory.habit:
        case Habit.STOCK_WORDS if all(map(needles.word_needle, sought.numbers)):
            return WordFinder(memory, sought)
        case Habit.BEGINNINGS:
            return BeginningFinder(memory, sought)
        case Habit.UNKNOWN:
            return Finder(memory, sought)
    return ChunkFinder(memory, sought)


def _unusual(text: str) -> list[int]:
    return [match.start() for match in _UNUSUAL.finditer(text)]
