"""Mark the words of a pinned phrase only where they stand together."""

from collections.abc import Iterator
from itertools import count, pairwise

from hypergeo_whoosh.adapter.index.memories import Memory
from hypergeo_whoosh.adapter.results.finders import Finder, Wanted, finder
from hypergeo_whoosh.core.ranking.phrases import Pattern, Phrase
from hypergeo_whoosh.core.text.excerpts import Mention

_GAP = 50  # Characters of white space, signs and dropped stop words between two words of a phrase.


def phrase_finder(memory: Memory, sought: Wanted, phrases: list[Phrase]) -> tuple[Wanted, Finder]:
    """Add some phrases to what is sought."""
    terms = dict.fromkeys(term for phrase in phrases for term in phrase.terms)
    loose = [term for term in terms if term not in sought.numbers]
    numbers = sought.numbers | dict(zip(loose, count(len(sought.weights)), strict=False))
    sought = sought._replace(numbers=numbers, weights=sought.weights + [1.0] * len(loose))
    patterns = [*{phrase.pattern for phrase in phrases}]
    return sought, _PhraseFinder(finder(memory, sought), patterns, loose)


class _PhraseFinder(Finder):
    """`loose` has the terms that are sought only as parts of some `patterns`."""

    def __init__(self, inner: Finder, patterns: list[Pattern], loose: list[str]) -> None:
        self.memory, self.numbers, self._inner = inner.memory, inner.numbers, inner
        self._loose = {self.numbers[term] for term in loose}
        self._patterns = [
            [(offset, {self.numbers[term] for term in terms}) for offset, terms in pattern]
            for pattern in patterns
        ]

    def leads(self, text: str, single: bool) -> list[Mention]:
        return self._inner.leads(text, single)

    def mentions(self, text: str, start: int, end: int) -> list[Mention]:
        margin = 2 * _GAP * max(map(len, self._patterns))  # A phrase may cross either end.
        found = self._inner.mentions(text, max(0, start - margin), min(len(text), end + margin))
        together = {
            mention
            for pattern in self._patterns
            for first in range(len(found))
            for mention in self._phrase_at(text, found, first, pattern)
        }
        kept = (each for each in found if each[2] not in self._loose or each in together)
        return [each for each in kept if start <= each[0] and each[1] <= end]

    def _phrase_at(
        self, text: str, found: list[Mention], at: int, pattern: list[tuple[int, set[int]]]
    ) -> list[Mention]:
        if found[at][2] not in pattern[0][1]:
            return []
        phrase = [found[at]]
        for (before, _), (offset, words) in pairwise(pattern):
            followers = self._followers(text, found, at, offset - before - 1)
            if (at := next((i for i in followers if found[i][2] in words), -1)) < 0:
                return []
            phrase.append(found[at])
        return phrase

    def _followers(self, text: str, found: list[Mention], at: int, skipped: int) -> Iterator[int]:
        """Yield the mentions that come next after one, or after up to `skipped` other words."""
        start, end, _ = found[at]
        for index in range(at + 1, len(found)):
            if len(between := text[end : found[index][0]]) > _GAP:
                return
            words = {first for first, _, _ in self.memory.analyze(between)}
            if found[index][0] > start and len(words) <= skipped:
                yield index
