"""What stands for a typed term in one field: its inflections and its relatives, as steered."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from hypergeo_whoosh.core.model.model import Model
from hypergeo_whoosh.core.model.relatives import Grade
from hypergeo_whoosh.core.ranking.directory import Analyze, Directory
from hypergeo_whoosh.core.ranking.steering import Steering, weighed
from hypergeo_whoosh.core.text.vocabulary import key_of

RELATIVE_SHARE = 0.3  # Under a weighting that we cannot soften, what a relative's score counts.
_REMEMBERED = 20_000


@dataclass(frozen=True)
class Relative:
    word: int  # -1 for a pinned word that the model does not know.
    forms: list[str]  # Its terms, the commonest first.
    weight: float
    grade: Grade


class Thesaurus:
    """`analyze` turns what a user typed into the field's terms.

    Of the pins, it knows those from one plain word to another. The others need positions.
    """

    def __init__(self, model: Model, field: int, steering: Steering, analyze: Analyze) -> None:
        self.model, self.field, self.analyze = model, field, analyze
        self.vocabulary = model.vocabulary
        self.stemmed = model.fields[field].stemmed
        self._steering = steering
        self._filed: dict[str, list[str]] = {}
        # No phrase is learnt, so blocking one only takes its pins off.
        blocks = {word: others for word, others in steering.blocked.items() if " " not in word}
        self._silenced = self.keys(word for word, others in blocks.items() if not others)
        self._blocked: dict[str, set[str]] = {}
        for word, others in blocks.items():
            unwanted = self.keys(other for other in others if " " not in other)
            for key in self.keys([word]):
                self._blocked.setdefault(key, set()).update(unwanted)

    @cached_property
    def _directory(self) -> Directory:
        name, steering = self.model.fields[self.field].name, self._steering
        return steering.directories.get(name) or Directory.of(steering.pinned, [self.analyze])

    def filed(self, term: str) -> list[str]:
        """Return the pinned words and phrases that a term may be part of."""
        if (found := self._filed.get(term)) is None:
            if len(self._filed) >= _REMEMBERED:
                self._filed = {}
            found = self._filed[term] = self._directory.find(self.key(term))
        return found

    def plain_term(self, text: str) -> str | None:
        """Return the term of a text that is one word with no signs in it."""
        terms = self.analyze(text) if text.isalnum() else []
        return terms[0] if len(terms) == 1 else None

    def pins(self, term: str) -> list[tuple[str, float]]:
        """Return the terms that are pinned to a term's word, with their weights."""
        if not (self._steering.pinned and self.filed(term)):
            return []
        key = self.key(term)
        return [
            (pinned, weight)
            for word in self.filed(term)
            if (own := self.plain_term(word)) and self.key(own) == key
            for other, weight in map(weighed, self._steering.pinned[word])
            if (pinned := self.plain_term(other))
        ]

    def keys(self, words: Iterable[str]) -> set[str]:
        return {self.key(term) for word in words for term in self.analyze(word)}

    def word(self, term: str) -> int:
        """Return a term's word, or -1."""
        return self.vocabulary.find(term, self.stemmed)

    def forms(self, term: str) -> list[str]:
        """Return the term and its other inflections."""
        word = self.word(term)
        return list(dict.fromkeys([term, *(self.vocabulary.forms(word) if word >= 0 else ())]))

    def relatives(
        self, term: str, without: Iterable[str] = (), learnt: bool = True, absent: bool = False
    ) -> list[Relative]:
        """Return a term's relatives, the strongest first: those pinned and, if asked, `learnt`.

        For a word that is `absent` from the documents, those are what an encoder taught, if any.
        """
        key, found = self.key(term), {}
        if learnt and key not in self._silenced:
            blocked = self._blocked.get(key, ())
            for other, word, weight, grade in self._learnt(term, absent):
                if other not in blocked:
                    found[other] = Relative(word, self.vocabulary.forms(word), weight, grade)
        for pinned, weight in sorted(self.pins(term), key=lambda pin: pin[1]):
            word = self.word(pinned)
            found[self.key(pinned)] = Relative(word, self.forms(pinned), weight, Grade.STAND_IN)
        for other in (key, *self.keys(without)):
            found.pop(other, None)
        return sorted(found.values(), key=lambda relative: -relative.weight)

    def is_steered(self, term: str, without: Iterable[str]) -> bool:
        """Tell whether a term's relatives may differ from those that the caches were built with."""
        if (self._blocked and self.key(term) in self._blocked) or self.pins(term):
            return True
        return bool(without) and not self.keys(without).isdisjoint(
            key for key, *_ in self._learnt(term)
        )

    def key(self, term: str) -> str:
        word = self.word(term)
        return self.vocabulary.keys[word] if word >= 0 else key_of(term, self.stemmed)

    def _learnt(self, term: str, absent: bool = False) -> list[tuple[str, int, float, Grade]]:
        shown = self.model.stand_ins(self.key(term)) if absent else []
        if not absent and 0 <= (word := self.word(term)) < self.vocabulary.mapped:
            shown = self.model.relatives.shown(word)
        return [(self.vocabulary.keys[w], w, weight, grade) for w, weight, grade in shown]
