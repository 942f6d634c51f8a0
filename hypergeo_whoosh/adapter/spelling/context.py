"""How well a word fits the rest of a query, as the allowed documents have it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from hypergeo_whoosh.adapter.spelling.wordbook import Shelf, Wordbook
from hypergeo_whoosh.core.arrays import Floats, Ints
from hypergeo_whoosh.core.model.impacts import FULL
from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.core.ranking.alternatives import side_by_side
from hypergeo_whoosh.core.ranking.dictionary import Dictionary, Entry
from hypergeo_whoosh.core.ranking.hits import Hits, total

WINDOW = 6  # Pieces of text on each side that have a say.
_PULL = 3.0 / FULL  # A document counts e to this power times more for each unit of a word's impact.
_TITLE = 10.0  # People look for what titles say.
_ADJACENT = 20.0  # Times that a document counts if the word stands beside its neighbour there.


class Context:
    """The pieces of text `before` and `after` a word, in the order in which they were typed."""

    def __init__(
        self, book: Wordbook, allowed: Allowed, before: Sequence[str], after: Sequence[str] = ()
    ) -> None:
        self.book, self.allowed = book, allowed
        self.before, self.after = before[-WINDOW:], after[:WINDOW]

    def between(self, before: str, after: str) -> Context:
        """Return the context of a word inside a piece of text."""
        if not (before or after):
            return self
        return Context(self.book, self.allowed, [*self.before, before], [after, *self.after])

    def support(self, shelf: Shelf, terms: Sequence[int]) -> list[float]:
        """For some of a shelf's terms, count the documents, and most those with the other words."""
        docs, impacts, sizes = shelf.cache.term_rows.take(np.array(terms))
        owners = np.arange(len(terms)).repeat(sizes)
        return np.bincount(
            owners, self._votes(shelf.dictionary, docs, impacts, shelf.start)
        ).tolist()

    def adjacent(self, name: str, term: str) -> float:
        """Return the further support of the documents that have a term beside a neighbour."""
        dictionary, found = self.book.dictionaries[name], 0.0
        starts = dictionary.collection.starts
        for neighbour, is_before in self._neighbours[name]:
            entry = dictionary.entry(term, self.allowed)
            entries = (neighbour, entry) if is_before else (entry, neighbour)
            for docs, impacts, segment in side_by_side(dictionary, entries):
                found += self._total(dictionary, docs, impacts, starts[segment])
        return _ADJACENT * found

    def _total(self, dictionary: Dictionary, docs: Ints, impacts: Ints, start: int) -> float:
        return self._votes(dictionary, docs, impacts, start).sum()

    def _votes(self, dictionary: Dictionary, docs: Ints, impacts: Ints, start: int) -> Floats:
        docs = np.add(docs, start, dtype=np.intp)
        pull = impacts if self._others is None else self._others.at(docs) + impacts
        votes = np.exp(pull * _PULL)
        if not self.allowed.everything:
            votes *= self.allowed(docs)
        return votes * _TITLE if dictionary.is_title else votes

    @cached_property
    def _others(self) -> Hits | None:
        """The sum of the other words' impacts in each document."""
        found = []
        for piece in {*self.before, *self.after}:
            for dictionary, terms in self.book.terms(piece):
                starts = dictionary.collection.starts
                for entry in (dictionary.entry(term, self.allowed) for term in terms):
                    for docs, impacts, segment in () if entry.stop else entry.exact:
                        start = starts[segment]
                        found.append((docs + np.intp(start) if start else docs, impacts))
        if not found:
            return None
        holders, parts = zip(*found)  # noqa: B905
        scores = np.concatenate(parts, dtype=np.float32)
        return total(np.concatenate(holders, dtype=np.intp), scores, self.book.size)

    @cached_property
    def _neighbours(self) -> dict[str, list[tuple[Entry, bool]]]:
        """For each field, the nearest term on each side, and whether it comes before."""
        found: dict[str, list[tuple[Entry, bool]]] = {}
        for name, dictionary in self.book.dictionaries.items():
            analysis, found[name] = self.book.analyses[name], []
            for pieces, is_before in (self.before[::-1], True), (self.after, False):
                if terms := next(filter(None, map(analysis.__getitem__, pieces)), None):
                    entry = dictionary.entry(terms[-1 if is_before else 0], self.allowed)
                    found[name].append((entry, is_before))
        return found

    def is_beside(self, name: str, term: str, stop_words: bool = False) -> bool:
        """Tell whether an allowed document has a term beside a neighbour."""
        dictionary = self.book.dictionaries[name]
        entry, starts = dictionary.entry(term, self.allowed), dictionary.collection.starts
        return any(
            self.allowed.any(docs, None, starts[segment])
            for neighbour, is_before in self._neighbours[name]
            if stop_words or not neighbour.stop
            for docs, _, segment in side_by_side(
                dictionary, (neighbour, entry) if is_before else (entry, neighbour)
            )
        )


class Headcount(Context):
    """Counts all documents alike, which is much quicker. Only the neighbours have a say."""

    def support(self, shelf: Shelf, terms: Sequence[int]) -> list[float]:
        if not self.allowed.everything:
            return super().support(shelf, terms)
        bounds, weight = shelf.cache.term_rows.bounds, _TITLE if shelf.dictionary.is_title else 1
        return [weight * (bounds[term + 1] - bounds[term]) for term in terms]

    def _total(self, dictionary: Dictionary, docs: Ints, impacts: Ints, start: int) -> float:
        if not self.allowed.everything:
            return super()._total(dictionary, docs, impacts, start)
        return len(docs) * (_TITLE if dictionary.is_title else 1)

    def _votes(self, dictionary: Dictionary, docs: Ints, impacts: Ints, start: int) -> Floats:
        allowed = self.allowed(np.add(docs, start, dtype=np.intp))
        return allowed * (_TITLE if dictionary.is_title else 1.0)
