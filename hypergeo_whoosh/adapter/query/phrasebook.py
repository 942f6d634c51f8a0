"""The pins that have a phrase on either side. `Thesaurus` has those from word to word."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import Any, NamedTuple

from hypergeo_whoosh.adapter.index.phrases import joined_term, phrases_of, tokens_of
from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.core.ranking.phrases import Phrase
from hypergeo_whoosh.core.ranking.steering import weighed

_REMEMBERED = 50_000
_DROPPED = re.compile(r"(?<!['’])\b\w+")  # The "s" of "women's" is no word.


class Unit(NamedTuple):
    """A typed word, and the number of the piece of text between spaces that it is part of."""

    key: str
    term: str  # Empty if the analyzer drops the word, as it may the "a" of "vitamin a".
    piece: int


class Place(NamedTuple):
    fieldname: str
    pinned: str  # The word or phrase, as the owner wrote it.
    units: list[Unit]
    whole: bool  # Whether the text has no other word.


class Phrasebook:
    """Remembers what it works out for as long as the caches and the pins stay the same."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._memory: dict[Hashable, Any] = snapshot.shared.latest(
            "phrasebook", snapshot.dictionaries, dict
        )

    def remember[Value](self, key: Hashable, compute: Callable[[], Value]) -> Value:
        if (value := self._memory.get(key)) is None:
            if len(self._memory) >= _REMEMBERED:
                self._memory.clear()
            value = self._memory[key] = compute()
        return value

    def candidates(self, text: str) -> list[tuple[str, str]]:
        """Return the (field, pinned phrase) pairs that a text may hold. Most texts have none."""
        found: list[tuple[str, str]] = []
        for piece in text.split():
            if (known := self._memory.get(piece)) is None:
                known = self.remember(piece, partial(self._candidates, piece))
            found += known
        return list(dict.fromkeys(found)) if found else found

    def places(self, text: str) -> Iterator[Place]:
        """Yield each place at which a text has a word or phrase with pins."""
        candidates, pieces = self.candidates(text), text.split()
        for name in dict.fromkeys(name for name, _ in candidates):
            for units in self._readings(name, pieces):
                typed, starts = [unit.key for unit in units], defaultdict(list)
                for start, key in enumerate(typed):
                    starts[key].append(start)
                for pinned in (pinned for field, pinned in candidates if field == name):
                    for wanted in self._readings(name, pinned.split()):
                        keys = [unit.key for unit in wanted]
                        for start in starts.get(keys[0], ()):
                            if typed[(span := slice(start, start + len(keys)))] == keys:
                                yield Place(name, pinned, units[span], keys == typed)

    def phrases(self, name: str, pinned: str) -> list[Phrase]:
        """Return what is pinned to a word or phrase, but for what the thesaurus gives."""
        snapshot = self._snapshot

        def find() -> list[Phrase]:
            several = sum(bool(unit.term) for unit in self._readings(name, pinned.split())[0]) > 1
            typed = [*phrases_of(snapshot, name, pinned, 1, None)] if several else None
            sides = self._sides(name, pinned)
            return [each for side in sides for each in phrases_of(snapshot, name, *side, typed)]

        return self.remember(("phrases", name, pinned), find)

    def _sides(self, name: str, pinned: str) -> list[tuple[str, float]]:
        plain = self._snapshot.thesauri[name].plain_term
        sides = map(weighed, self._snapshot.steering.pinned[pinned])
        return [side for side in sides if not (plain(pinned) and plain(side[0]))]

    def _candidates(self, piece: str) -> list[tuple[str, str]]:
        return [
            (name, pinned)
            for name, thesaurus in self._snapshot.thesauri.items()
            for term in self._snapshot.analyses[name][piece]
            for pinned in thesaurus.filed(term)
            if self._sides(name, pinned)
        ]

    def _readings(self, name: str, pieces: list[str]) -> list[list[Unit]]:
        """Read a text with "wi-fi" as two words and, if the field has it so too, as one."""
        both = [self.remember(("words", name, p), partial(self._words, name, p)) for p in pieces]
        parted, joined = (
            [Unit(*word, number) for number, words in enumerate(both) for word in words[way]]
            for way in (0, 1)
        )
        return [parted] if parted == joined else [parted, joined]

    def _words(self, name: str, piece: str) -> list[list[tuple[str, str]]]:
        key, words, read = self._snapshot.thesauri[name].key, [], 0
        for _, term, start, end in tokens_of(self._snapshot.schema[name], piece):
            dropped = _DROPPED.findall(piece, read, start or 0)
            words += [*((word.casefold(), "") for word in dropped), (key(term), term)]
            read = len(piece) if end is None else max(read, end)
        words += [(word.casefold(), "") for word in _DROPPED.findall(piece, read)]
        whole = joined_term(self._snapshot, name, piece)
        return [words or [(piece, "")], [(key(whole), whole)] if whole else words or [(piece, "")]]
