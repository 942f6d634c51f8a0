"""Find a query's words in a text.

Analysing a whole text is slow. The more that is known of an analyzer, the less of the text it
has to see: `Finder` knows nothing, `ChunkFinder` knows that it never looks across white space,
and `WordFinder` knows how it cuts words and that a term begins as its word does.
"""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from whoosh import analysis

from hypergeo_whoosh.analysis import HypergeoAnalyzer
from hypergeo_whoosh.core.text.excerpts import Mention

type Found = tuple[tuple[int, int, str], ...]  # The start, end and term of each token.

_ENOUGH_WORDS = 5  # The rarest of a long query decide where the excerpt lies.
_MANY_WORDS = 40  # Beyond this, one pass over the text is quicker than a search for each.
_REMEMBERED = 100_000
_LONGEST_CHUNK = 80

_STOCK_PATTERN = analysis.default_pattern.pattern
_STOCK_WORD = re.compile(r"(?<!\w)(?<!\w\.)\w+(?:\.\w+)*").match  # Only where a token starts.
_ENGLISH_STEMMERS = "whoosh.lang.porter", "whoosh.lang.porter2"
_WITHIN_A_CHUNK = {
    *(analysis.LowercaseFilter, analysis.StopFilter, analysis.StemFilter, analysis.CharsetFilter),
    *(analysis.IntraWordFilter, analysis.NgramFilter, analysis.SubstitutionFilter),
}
# What English stemmers write in place of an ending: "happi", "hope" for "hoping", "possibl".
_REWRITTEN = re.compile(r"(?<=.)(?:(?<=.b)le?|ie|[eiy])$")
_LOWERED = bytes(
    ord(c.lower()) if c.isalnum() or c == "_" else ord(" ") for c in map(chr, range(256))
)


class Sought(NamedTuple):
    """What to look for. Words are numbered in the order of the query, with relatives last."""

    numbers: dict[str, int]  # Each term's word.
    forms: list[list[str]]  # Each word's terms.
    weights: list[float]
    rounds: tuple[list[int], list[int]]  # The words that matter, and the rest; the rarest first.


class Memory(dict[str, Found]):
    """The tokens that an analyzer makes of each chunk of text. It serves all searches."""

    def __init__(self, analyzer: Any) -> None:
        self.analyzer, self.kind = analyzer, _kind_of(analyzer)

    def __missing__(self, chunk: str) -> Found:
        found = tuple(self.analyze(chunk))
        if len(self) >= _REMEMBERED:
            self.clear()
        if len(chunk) <= _LONGEST_CHUNK:
            self[chunk] = found
        return found

    def analyze(self, text: str) -> Iterator[tuple[int, int, str]]:
        for token in self.analyzer(text, positions=True, chars=True, mode="index"):
            if getattr(token, "startchar", None) is not None:
                yield token.startchar, token.endchar, token.text


class Finder:
    """Serves one query in one field."""

    def __init__(self, memory: Memory, sought: Sought) -> None:
        self.memory, self.sought, self.numbers = memory, sought, sought.numbers
        self._latest: tuple[str, list[Mention]] = "", []

    def mentions(self, text: str, start: int, end: int) -> list[Mention]:
        """Return every mention in a part of a text, sorted."""
        if text is not self._latest[0]:
            tokens, numbers = self.memory.analyze(text), self.numbers
            self._latest = text, sorted((a, b, numbers[t]) for a, b, t in tokens if t in numbers)
        return [each for each in self._latest[1] if start <= each[0] and each[1] <= end]

    def leads(self, text: str, words: list[int], several: bool) -> list[Mention]:
        """Return enough mentions of some words, sorted, to choose one excerpt or `several`."""
        wanted = set(words)
        return [each for each in self.mentions(text, 0, len(text)) if each[2] in wanted]


class ChunkFinder(Finder):
    """A chunk is what lies between white space. Each is analysed once, and then remembered."""

    def mentions(self, text: str, start: int, end: int) -> list[Mention]:
        memory, numbers, found = self.memory, self.numbers, []
        for chunk in text[start:end].split():
            start = text.find(chunk, start)
            for first, last, term in memory[chunk]:
                if term in numbers:
                    found.append((start + first, start + last, numbers[term]))
            start += len(chunk)
        return sorted(found)

    def leads(self, text: str, words: list[int], several: bool) -> list[Mention]:
        if len(words) > _MANY_WORDS:
            return super().leads(text, words, several)
        # Most words are written as their terms begin, and can be looked up.
        lowered = text.replace("İ", "I").lower()  # The one letter whose lower case is longer.
        found: list[Mention] = []
        missing: list[str] = []
        enough = _ENOUGH_WORDS
        for word in words:
            beginnings = [*dict.fromkeys(map(_beginning, self.sought.forms[word]))]
            mentions = {m for each in beginnings for m in self._look_up(text, lowered, each, word)}
            found += mentions
            missing += () if mentions else beginnings
            if mentions and not (enough := enough - 1):
                break
        if missing and (not found or _may_hide(lowered, missing)):
            return super().leads(text, words, several)
        return sorted(found)

    def _look_up(self, text: str, lowered: str, beginning: str, word: int) -> Iterator[Mention]:
        at = lowered.find(beginning)
        while at >= 0:
            before = text[max(0, at - _LONGEST_CHUNK) : at + 1].rsplit(None, 1)
            after = text[at : at + _LONGEST_CHUNK].split(None, 1)
            if not text[at].isspace():
                start = at + 1 - len(before[-1])
                for first, last, term in self.memory[text[start : at + len(after[0])]]:
                    if self.numbers.get(term) == word:
                        yield start + first, start + last, word
            at = lowered.find(beginning, at + (len(after[0]) if after else 1))


class WordFinder(Finder):
    """Searches a copy of the text in lower case, with a byte a character and no punctuation."""

    @cached_property
    def _by_initial(self) -> dict[int, tuple[bytes, ...]]:
        beginnings: dict[int, tuple[bytes, ...]] = {}
        for needle in map(_needle, self.numbers):
            beginnings[needle[1]] = (*beginnings.get(needle[1], ()), needle.split()[0])
        return beginnings

    def mentions(self, text: str, start: int, end: int) -> list[Mention]:
        plain, at, found = _plain(text[start:end]), 0, []
        beginnings, memory, numbers = self._by_initial, self.memory, self.numbers
        for piece in plain.split():
            if piece[0] in beginnings and piece.startswith(beginnings[piece[0]]):
                at = plain.find(b" " + piece, at)
                if written := _STOCK_WORD(text, start + at):
                    for _, length, term in memory[written[0]]:
                        if term in numbers and start + at + length <= end:
                            found.append((start + at, start + at + length, numbers[term]))
                at += 1
        return found

    def leads(self, text: str, words: list[int], several: bool) -> list[Mention]:
        if len(words) > _MANY_WORDS:
            return super().leads(text, words, several)
        find, enough = _plain(text).find, _ENOUGH_WORDS
        found: list[Mention] = []
        memory, numbers, forms = self.memory, self.numbers, self.sought.forms
        for word in words:
            before = len(found)
            for needle in _needles(*forms[word]):
                at = find(needle)
                while at >= 0:
                    if written := _STOCK_WORD(text, at):
                        for _, length, term in memory[written[0]]:
                            if numbers.get(term) == word:
                                found.append((at, at + length, word))
                    if found and not (several or before) and word == words[-1]:
                        return found  # It can meet no other word.
                    at = find(needle, at + 1)
            if len(found) > before and not (enough := enough - 1):
                break
        found.sort()
        return found


def finder(memory: Memory, sought: Sought) -> Finder:
    if memory.kind is WordFinder and not all(map(_needle, sought.numbers)):
        return ChunkFinder(memory, sought)
    return memory.kind(memory, sought)


def _kind_of(analyzer: Any) -> type[Finder]:
    if type(analyzer) is HypergeoAnalyzer:
        return ChunkFinder
    tokenizer, *filters = getattr(analyzer, "items", [analyzer])
    if type(tokenizer) is not analysis.RegexTokenizer or {*map(type, filters)} - _WITHIN_A_CHUNK:
        return Finder
    if (tokenizer.expression.pattern, tokenizer.gaps) == (_STOCK_PATTERN, False):
        return WordFinder if all(map(_keeps_beginnings, filters)) else ChunkFinder
    return ChunkFinder if tokenizer.gaps and tokenizer.expression.pattern == r"\s+" else Finder


def _keeps_beginnings(stage: Any) -> bool:
    if type(stage) is analysis.StemFilter:
        return not stage.lang and getattr(stage.stemfn, "__module__", "") in _ENGLISH_STEMMERS
    return type(stage) in (analysis.LowercaseFilter, analysis.StopFilter)


def _plain(text: str) -> bytes:
    """The leading space makes a needle's offset that of its word in the text."""
    return b" " + text.encode("latin-1", "replace").translate(_LOWERED)


def _beginning(term: str) -> str:
    """Return how the words with this term begin, if an English stemmer or none made it."""
    return _REWRITTEN.sub("", term.lower())


@lru_cache(_REMEMBERED)
def _needle(term: str) -> bytes:
    """Return what to seek in a `_plain` text; nothing for a term that cannot be seen there."""
    visible = _STOCK_WORD(term) and max(term) <= "\xff"
    return _plain(_beginning(term)).rstrip() if visible else b""


@lru_cache(_REMEMBERED)
def _needles(*terms: str) -> list[bytes]:
    """Return the needles of a word, without those that a shorter one finds too."""
    needles = set(map(_needle, terms))
    return [each for each in needles if not each.startswith(tuple(needles - {each}))]


def _may_hide(lowered: str, beginnings: list[str]) -> bool:
    """Tell whether a text may have some words in another spelling, as "e-mail" or "émail"."""
    if not lowered.isascii() and _OTHER_LETTER(lowered):
        return True
    joined = _plain(lowered).translate(None, b" _")
    return any(each.encode() in joined for each in beginnings)


_OTHER_LETTER = re.compile(r"[\xc0-\u1fff\u2c00-\U0010ffff]").search
