"""What stands for a typed term in one field: its inflections and its relatives, as steered."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from hypergeo_whoosh.core.model.model import Model
from hypergeo_whoosh.core.model.relatives import Grade
from hypergeo_whoosh.core.ranking.steering import Steering
from hypergeo_whoosh.core.text.vocabulary import key_of


@dataclass(frozen=True)
class Relative:
    word: int  # -1 for a pinned word that the model does not know.
    forms: list[str]  # Its terms, the commonest first.
    weight: float
    grade: Grade


class Thesaurus:
    """`analyze` turns what a user typed into the field's terms."""

    def __init__(
        self, model: Model, field: int, steering: Steering, analyze: Callable[[str], list[str]]
    ) -> None:
        self.model, self.field, self.analyze = model, field, analyze
        self.vocabulary = model.vocabulary
        self.stemmed = model.fields[field].stemmed
        self._silenced = self.keys(word for word, others in steering.blocked.items() if not others)
        self._blocked: dict[str, set[str]] = {}
        self._pinned: dict[str, list[str]] = {}
        for word, others in steering.blocked.items():
            for key in self.keys([word]):
                self._blocked.setdefault(key, set()).update(self.keys(others))
        for word, others in steering.pinned.items():
            for key in self.keys([word]):
                self._pinned.setdefault(key, []).extend(t for o in others for t in analyze(o))

    def keys(self, words: Iterable[str]) -> set[str]:
        return {self._key(term) for word in words for term in self.analyze(word)}

    def word(self, term: str) -> int:
        """Return a term's word, or -1."""
        return self.vocabulary.find(term, self.stemmed)

    def forms(self, term: str) -> list[str]:
        """Return the term and its other inflections."""
        word = self.word(term)
        return list(dict.fromkeys([term, *(self.vocabulary.forms(word) if word >= 0 else ())]))

    def relatives(
        self, term: str, without: Iterable[str] = (), learnt: bool = True
    ) -> list[Relative]:
        """Return a term's relatives, the strongest first: those pinned and, if asked, `learnt`."""
        key, found = self._key(term), {}
        if learnt and key not in self._silenced:
            blocked = self._blocked.get(key, ())
            for other, word, weight, grade in self._learnt(term):
                if other not in blocked:
                    found[other] = Relative(word, self.vocabulary.forms(word), weight, grade)
        for pinned in self._pinned.get(key, ()):
            word = self.word(pinned)
            found[self._key(pinned)] = Relative(word, self.forms(pinned), 1.0, Grade.STAND_IN)
        for other in (key, *self.keys(without)):
            found.pop(other, None)
        return sorted(found.values(), key=lambda relative: -relative.weight)

    def is_steered(self, term: str, without: Iterable[str]) -> bool:
        """Tell whether a term's relatives may differ from those that the caches were built with."""
        if (self._blocked or self._pinned) and (
            (key := self._key(term)) in self._blocked or key in self._pinned
        ):
            return True
        return bool(without) and not self.keys(without).isdisjoint(
            key for key, *_ in self._learnt(term)
        )

    def _key(self, term: str) -> str:
        word = self.word(term)
        return self.vocabulary.keys[word] if word >= 0 else key_of(term, self.stemmed)

    def _learnt(self, term: str) -> list[tuple[str, int, float, Grade]]:
        word = self.word(term)
        if not 0 <= word < self.vocabulary.mapped:
            return []
        return [
            (self.vocabulary.keys[w], w, weight, grade)
            for w, weight, grade in self.model.relatives.shown(word)
        ]
