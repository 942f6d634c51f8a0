"""What training learns. It knows no document, so it outlives any change to the index."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hypergeo_whoosh.core.arrays import Ints, Matrix
from hypergeo_whoosh.core.model.meanings import Meanings
from hypergeo_whoosh.core.model.projector import Projector
from hypergeo_whoosh.core.model.relatives import Grade, Relatives
from hypergeo_whoosh.core.presets import settings_for
from hypergeo_whoosh.core.settings import Cutting, Ranking
from hypergeo_whoosh.core.som.maps import Map
from hypergeo_whoosh.core.text.vocabulary import Vocabulary

_TITLE_NAMES = "title", "name", "subject", "heading", "headline", "question"
_TITLE_LENGTH = 24  # Terms that a title has on average, at the most.


@dataclass(frozen=True)
class TextField:
    name: str
    stemmed: bool
    passage_size: float  # The mean, in terms.
    passage_count: float  # The mean for a document.

    @property
    def length(self) -> float:
        """The mean number of terms in a document that has any."""
        return self.passage_size * self.passage_count


@dataclass(frozen=True)
class Model:
    preset: str
    changes: dict[str, Any]  # The settings that its user changed.
    seed: int
    cutting: Cutting
    fields: tuple[TextField, ...]
    projector: Projector
    word_vectors: Matrix  # (mapped words, dim)
    word_map: Map
    categories: Ints  # Each mapped word's node.
    relatives: Relatives
    document_map: Map
    documents: int  # In the index when it was trained, and their profile, to measure drift by.
    profile: Ints
    filtered: bool = False  # Whether it was trained under a filter.
    meanings: Meanings | None = None  # What a pretrained encoder taught it, if one did.

    @property
    def vocabulary(self) -> Vocabulary:
        return self.projector.vocabulary

    @cached_property
    def ranking(self) -> Ranking:
        return settings_for(self.preset, self.changes).ranking

    @cached_property
    def titles(self) -> frozenset[int]:
        return _titles(self.fields)

    def longest(self, fields: Iterable[int] | None = None) -> TextField:
        """Return the field with the longest passages, of some or of all."""
        among = self.fields if fields is None else [self.fields[index] for index in fields]
        return max(among, key=lambda field: field.passage_size)

    def stand_ins(self, key: str) -> list[tuple[int, float, Grade]]:
        """Return what an encoder taught for a word that no document has, as `Relatives.shown`."""
        word = self.meanings.words.general.find(key) if self.meanings else -1
        return self.meanings.synonyms.shown(word) if self.meanings and word >= 0 else []

    def drift(self, profile: Ints) -> float:
        """The share of word use that has moved since training: the total variation distance."""
        then, now = (counts / max(1, counts.sum()) for counts in (self.profile, profile))
        return float(np.abs(then - now).sum() / 2)


def views_of(fields: Sequence[TextField]) -> list[list[int]]:
    """Return the fields that each of a document's encoded texts joins: all, and the titles."""
    titles = sorted(_titles(fields))
    rest = sorted(set(range(len(fields))) - {*titles}, key=lambda i: (-fields[i].length, i))
    return [titles + rest, titles] if titles and rest else [titles + rest]


def _titles(fields: Sequence[TextField]) -> frozenset[int]:
    """The short fields named like a title, or else all that are short beside a text."""
    short = {i: f for i, f in enumerate(fields) if 0 < f.length <= _TITLE_LENGTH}
    named = [i for i, f in short.items() if any(n in f.name.lower() for n in _TITLE_NAMES)]
    longest = max(fields, key=lambda field: field.passage_size)
    return frozenset(named or (i for i, f in short.items() if 2 * f.length < longest.length))
