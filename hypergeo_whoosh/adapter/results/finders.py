"""Find a query's words in a text.

Analysing a whole text is slow. There is a finder for each `Habit`: the more that is known of an
analyzer, the less of the text it has to see. All give the same mentions.
"""

import re
from functools import cached_property
from typing import Any, NamedTuple

from hypergeo_whoosh.adapter.index.memories import LONGEST_CHUNK, Habit, Memory
from hypergeo_whoosh.core.text import needles
from hypergeo_whoosh.core.text.excerpts import Mention

_STOCK_WORD = re.compile(r"(?<!\w)(?<!\w\.)\w++(?:\.\w++)*+").match  # Only where a token starts.
_CHUNK: Any = re.compile(rf"\S{{0,{2 * LONGEST_CHUNK}}}").match  # It always matches.
# A word with one of these may be spelt unlike its term: "café", "e-mail", "O’Brien", "U.S.".
_OTHER_LETTERS = re.compile(r"[\xaa\xad\xb2-\xba\xbc-\u1fff\u200c\u200d\u2060-\U0010ffff]\S*")
_JOINERS = re.compile(r"[-‐‑'‘’`´′.](?=\w)\S*")


class Wanted(NamedTuple):
    """What to look for. Words are numbered in the order of the query, with relatives last."""

    numbers: dict[str, int]  # Each term's word.
    leading: dict[str, int]  # Those of them that decide where an excerpt lies, if they occur.
    weights: list[float]


class Finder:
    """Serves one query in one field. Mentions are returned in the order of the text."""

    def __init__(self, memory: Memory, sought: Wanted) -> None:
        self.memory, self.numbers, self.leading = memory, sought.numbers, sought.leading
        self._latest: tuple[str, list[Mention]] = "", []

    def mentions(self, text: str, start: int, end: int) -> list[Mention]:
        """Return every mention in a part of a text."""
        if text is not self._latest[0]:
            tokens, numbers = self.memory.analyze(text), self.numbers
            self._latest = text, sorted((a, b, numbers[t]) for a, b, t in tokens if t in numbers)
        return [each for each in self._latest[1] if start <= each[0] and each[1] <= end]

    def leads(self, text: str, single: bool) -> list[Mention]:
        """Return the mentions of the leading words, or those that a `single` excerpt needs."""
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

    def leads(self, text: str, single: bool) -> list[Mention]:
        return self._likely_leads(text, single) or super().leads(text, single)

    @cached_property
    def _search_leading(self) -> needles.Search[str]:
        return needles.text_search([*map(needles.beginning, self.leading)])

    def _places(self, text: str, matches: needles.Matches) -> list[int]:
        return [at for _, at, _ in matches]

    def _likely_leads(self, text: str, single: bool) -> list[Mention]:
        """Look where a term's beginning is written and, if a word is missing, at unusual words."""
        matches, words = self._search_leading(text), len(set(self.leading.values()))
        first_only = single and words == 1  # It can meet no other word.
        found = self._at(text, self._places(text, matches), self.leading, first_only)
        if len({word for _, _, word in found}) < words:
            unusual = _unusual(text, self._search_leading, matches)
            found = sorted({*found, *self._at(text, unusual, self.leading, first_only)})
        return found

    def _at(
        self, text: str, places: list[int], numbers: dict[str, int], first_only: bool = False
    ) -> list[Mention]:
        """Return the mentions in the chunks that some sorted places lie in."""
        memory, end = self.memory, 0
        found: list[Mention] = []
        for start in places:
            if start < end:
                continue
            if start > end and not text[start - 1].isspace():
                start -= len(text[max(end, start - LONGEST_CHUNK) : start].rsplit(None, 1)[-1])
            chunk = _CHUNK(text, start)[0]
            end = start + len(chunk)
            for first, last, term in memory[chunk]:
                if term in numbers:
                    found.append((start + first, start + last, numbers[term]))
            if first_only and found:
                break
        return sorted(found)


class BeginningFinder(ChunkFinder):
    """Reads only the chunks that hold the beginning of a term, or are unusual."""

    def mentions(self, text: str, start: int, end: int) -> list[Mention]:
        part = text[start:end]
        matches = self._search_all(part)
        places = sorted(self._places(part, matches) + _unusual(part, self._search_all, matches))
        return [(start + a, start + b, word) for a, b, word in self._at(part, places, self.numbers)]

    def leads(self, text: str, single: bool) -> list[Mention]:
        return self._likely_leads(text, single)

    @cached_property
    def _search_all(self) -> needles.Search[str]:
        return needles.text_search([*map(needles.beginning, self.numbers)])

    def _places(self, text: str, matches: needles.Matches) -> list[int]:
        """No term starts among the small letters of a word."""
        return [
            start
            for _, start, end in matches
            if not (start and text[start - 1].isalpha() and text[start:end].islower())
        ]


class WordFinder(Finder):
    """Reads only the words that start with the beginning of a term."""

    def __init__(self, memory: Memory, sought: Wanted) -> None:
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

    def leads(self, text: str, single: bool) -> list[Mention]:
        terms, numbers, found = self.memory.terms, self.leading, []
        plain = needles.words_only(text)
        self._plain = text, plain
        matches, confirmed = self._search_leading(plain), -1
        for after, (needle, at, _) in enumerate(matches, 1):
            if needle == confirmed and (after == len(matches) or matches[after][0] == needle):
                continue  # Of a run of one word, only the ends can be next to another word.
            confirmed = -1
            if (written := _STOCK_WORD(text, at)) and (term := terms[written[0]]) in numbers:
                found.append((at, written.end(), numbers[term]))
                confirmed = needle if single else -1
        return found


def finder(memory: Memory, sought: Wanted) -> Finder:
    match memory.habit:
        case Habit.STOCK_WORDS if all(map(needles.word_needle, sought.numbers)):
            return WordFinder(memory, sought)
        case Habit.BEGINNINGS:
            return BeginningFinder(memory, sought)
        case Habit.UNKNOWN:
            return Finder(memory, sought)
    return ChunkFinder(memory, sought)


def _unusual(text: str, search: needles.Search[str], matches: needles.Matches) -> list[int]:
    """Return the places of the words that may hide a term from `search`, which found `matches`."""
    places = [] if text.isascii() else [each.start() for each in _OTHER_LETTERS.finditer(text)]
    if [each[0] for each in search(needles.joined(text))] != [each[0] for each in matches]:
        places = sorted(places + [each.start() for each in _JOINERS.finditer(text)])
    return places
