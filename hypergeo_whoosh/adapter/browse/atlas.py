"""The two maps, as the allowed documents show them."""

import re
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from hypergeo_whoosh.adapter import limits
from hypergeo_whoosh.adapter.browse.labeller import Labeller
from hypergeo_whoosh.adapter.index.map_fields import CATEGORY
from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.query.similar import text_contents
from hypergeo_whoosh.adapter.spelling.readable import Speller
from hypergeo_whoosh.core.arrays import Floats, Ints, best, chunks
from hypergeo_whoosh.core.ranking.hits import Allowed
from hypergeo_whoosh.core.som.maps import Map
from hypergeo_whoosh.errors import HypergeoError

_DOCUMENTS = 5000  # Whose words are held at once.


@dataclass(frozen=True)
class Node:
    """A node of the document map, with its most typical documents first."""

    number: int
    position: tuple[float, float]
    neighbours: list[int]
    labels: list[str]
    docnums: list[int]


@dataclass(frozen=True)
class Category:
    """A node of the word category map, with the documents that contain any of its words."""

    number: int
    position: tuple[float, float]
    neighbours: list[int]
    words: list[str]
    docnums: list[int]


class Atlas:
    """`docnums` is the allowed documents that are on the map, and `nodes` the node of each."""

    def __init__(self, snapshot: Snapshot, allowed: Allowed) -> None:
        self.model = snapshot.trained
        self.document_map, self.word_map = self.model.document_map, self.model.word_map
        self.snapshot, self.collection, self._allowed = snapshot, snapshot.collection, allowed
        self.spell = Speller(snapshot, allowed)
        self.body = self.model.longest().name

    @cached_property
    def docnums(self) -> Ints:
        docs = (self.collection.nodes >= 0).nonzero()[0]
        return docs[self._allowed(docs)]

    @cached_property
    def nodes(self) -> Ints:
        return self.collection.nodes[self.docnums]

    @cached_property
    def counts(self) -> Ints:
        """How many of `docnums` lie on each node."""
        return np.bincount(self.nodes, minlength=len(self.document_map.lattice))

    def allows(self, docnum: int) -> bool:
        return 0 <= docnum < self.snapshot.size and bool(self._allowed(np.array([docnum]))[0])

    def members(self, number: int) -> Ints:
        """Return a node's documents, the most typical first."""
        docs = self.collection.members(np.array([number]))
        docs = docs[self._allowed(docs)]
        return docs[best(self.collection.cosines(docs, self.document_map.codebook[number]), None)]

    def node(self, number: int | str) -> Node:
        place = _place(self.document_map, number)
        node, alone = place[0], np.arange(len(self.document_map.lattice))
        labels = self._labeller.labels(self._node_words[node], alone, node, 3)
        return Node(*place, labels, self.members(node).tolist())

    def category(self, number: int | str) -> Category:
        place = _place(self.word_map, number)
        return Category(*place, self.words_of(place[0]), self.holders(place[0]).tolist())

    def holders(self, category: int) -> Ints:
        """Return the documents that contain a word of a node of the word map."""
        leaves = enumerate(self.snapshot.leaves)
        parts = [self.snapshot.nodes(i).docs(CATEGORY, str(category)) + x.start for i, x in leaves]
        docs = np.concatenate([np.zeros(0, int), *parts])
        return docs[self._allowed(docs)]

    def words_of(self, category: int) -> list[str]:
        """Return the words on a node of the word map, the commonest first."""
        words = (self.model.categories == category).nonzero()[0].tolist()
        return list(filter(None, map(self.spelling, words)))

    def spelling(self, word: int) -> str | None:
        """Spell a word that is given by its number, if an allowed document has it."""
        return self.spell(self.model.vocabulary.forms(word))

    def labels(self, groups: Ints, count: int = 3) -> list[list[str]]:
        """Return the words and names that set each group of nodes apart.

        `groups` has each node's group, or -1 for none.
        """
        groups = np.asarray(groups)
        ranked = enumerate(self._labeller.words(groups, count))
        return [self._labeller.labels(words, groups, group, count) for group, words in ranked]

    def label_words(self, groups: Ints, count: int) -> set[int]:
        """Return the numbers of the `count` most distinctive words of each group."""
        return {word for words in self._labeller.words(groups, count) for word in words[:count]}

    def category_sizes(self) -> Ints:
        """Return how many words of allowed documents lie on each node of the word map."""
        categories = self.model.categories[self.word_weights > 0]
        return np.bincount(categories, minlength=len(self.word_map.lattice))

    def category_of(self, word: str) -> int | None:
        for thesaurus in self.snapshot.thesauri.values():
            for term in thesaurus.analyze(word[: limits.QUERY_CHARACTERS]):
                number, _ = thesaurus.vocabulary.find(term, thesaurus.stemmed)
                if 0 <= number < thesaurus.vocabulary.mapped and self.spell(thesaurus.forms(term)):
                    return int(self.model.categories[number])
        return None

    def without_hidden_words(self, text: str) -> str:
        """Drop the words that the model has learnt only from documents that are not allowed.

        Expanding or placing such a word would tell that it exists, and what it goes with.
        """
        thesaurus = self.snapshot.thesauri[self.body]

        @cache
        def shown(token: str) -> str:
            words = (
                thesaurus.vocabulary.find(t, thesaurus.stemmed)[0] for t in thesaurus.analyze(token)
            )
            mapped = (word for word in words if 0 <= word < thesaurus.vocabulary.mapped)
            return token if all(map(self.spelling, mapped)) else ""

        return (
            text
            if self._allowed is self.snapshot.live
            else re.sub(r"\w+", lambda m: shown(m[0]), text)
        )

    def locate(self, text: str) -> int | None:
        """Return the node that a text would lie on, or None if it has no word on the map."""
        return next(iter(self.nearest_nodes(text, 1)), None)

    def nearest_nodes(self, text: str, count: int | None = None) -> list[int]:
        """Return the nodes most like a text, best first; none if it has no word on the map."""
        limits.check_text(text, limits.SEED_CHARACTERS, "text")
        vector = self.model.projector.vector(*text_contents(self.snapshot, text))
        return best(self.document_map.response(vector), count).tolist() if vector.any() else []

    @cached_property
    def word_weights(self) -> Floats:
        """Each mapped word's total weight in the allowed documents."""
        totals = np.zeros(self.model.projector.width)
        for span in chunks(len(self.docnums), _DOCUMENTS):
            _, words, weights = self.collection.contents(self.docnums[span])
            totals += np.bincount(words, weights, len(totals))
        return totals[: len(self.model.categories)]

    @cached_property
    def _labeller(self) -> Labeller:
        return Labeller(self.spell, self.docnums, self.body)

    @cached_property
    def _node_words(self) -> list[list[int]]:
        return self._labeller.words(np.arange(len(self.document_map.lattice)), 3)


def _place(som: Map, number: int | str) -> tuple[int, tuple[float, float], list[int]]:
    lattice = som.lattice
    if not (str(number).isdecimal() and len(str(number)) < 10 and int(number) < len(lattice)):
        raise HypergeoError(f"There is no node {number!r}. They go from 0 to {len(lattice) - 1}.")
    x, y = lattice.positions[int(number)].tolist()
    return int(number), (x, y), lattice.neighbours(int(number)).tolist()
