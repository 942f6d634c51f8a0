"""The two maps, as the allowed documents show them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from hypergeo_whoosh.adapter import limits
from hypergeo_whoosh.adapter.browse.labeller import Labeller
from hypergeo_whoosh.adapter.browse.subjects import subjects_of
from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.query.similar import text_contents
from hypergeo_whoosh.adapter.spelling.readable import Speller
from hypergeo_whoosh.core.arrays import Floats, Ints, Matrix, best, chunks, unit
from hypergeo_whoosh.core.labels.distinctive import aptness
from hypergeo_whoosh.core.model.nodes import CATEGORY
from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.core.som.maps import Map
from hypergeo_whoosh.core.som.regions import nested_regions
from hypergeo_whoosh.core.text.passages import emphasis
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
    """A node of the word category map, with the documents in which its words weigh most first."""

    number: int
    position: tuple[float, float]
    neighbours: list[int]
    words: list[str]
    docnums: list[int]


@dataclass(frozen=True)
class Word:
    """A word that some allowed `documents` have. A rare one has no `category` on the word map."""

    category: int | None
    documents: int
    _spell: Callable[[], str | None] = field(repr=False)

    @property
    def text(self) -> str:
        """The word as the documents write it. Finding that out may read their text."""
        return self._spell() or ""


class Atlas:
    """`docnums` is the allowed documents, and `nodes` the node of each.

    `text_field` is the field with the longest texts, as which a new text is analysed.
    """

    def __init__(self, snapshot: Snapshot, allowed: Allowed) -> None:
        self._snapshot, self._allowed = snapshot, allowed
        self._model, self._collection = snapshot.trained, snapshot.collection
        self._spell = Speller(snapshot, allowed)
        self.document_map, self.word_map = self._model.document_map, self._model.word_map
        self.text_field = self._model.longest().name

    @cached_property
    def docnums(self) -> Ints:
        docs = np.arange(self._snapshot.size)
        return docs[self._allowed(docs)]

    @cached_property
    def nodes(self) -> Ints:
        return self.nodes_of(self.docnums)

    @cached_property
    def counts(self) -> Ints:
        """How many of `docnums` lie on each node."""
        return np.bincount(self.nodes, minlength=len(self.document_map.lattice))

    def allows(self, docnum: int) -> bool:
        return 0 <= docnum < self._snapshot.size and bool(self._allowed(np.array([docnum]))[0])

    def nodes_of(self, docnums: Sequence[int] | Ints) -> Ints:
        return self._collection.nodes[np.asarray(docnums, int)]

    def vectors(self, docnums: Sequence[int] | Ints) -> Matrix:
        """Return the documents' unit vectors, in the space of the document map's codebook."""
        return unit(self._collection.vectors(np.asarray(docnums, int)))

    def subjects(self, fieldname: str, docnums: Sequence[int] | Ints) -> list[list[str]]:
        """Return each document's values in a stored field."""
        return subjects_of(self._snapshot, fieldname, np.asarray(docnums, int))

    def members(self, number: int) -> Ints:
        """Return a node's documents, the most typical first."""
        docs = self._collection.members(np.array([number]))
        docs = docs[self._allowed(docs)]
        return docs[best(self._collection.cosines(docs, self.document_map.codebook[number]), None)]

    def node(self, number: int | str) -> Node:
        place = _place(self.document_map, number)
        node, alone = place[0], np.arange(len(self.document_map.lattice))
        labels = self._labeller.labels(self._node_words[node], alone, node, 3)
        return Node(*place, labels, self.members(node).tolist())

    def category(self, number: int | str) -> Category:
        place = _place(self.word_map, number)
        words = (self._model.categories == place[0]).nonzero()[0]
        docs = self._holders(place[0])
        owners, found, weights = self._collection.contents(docs)
        docs = docs[best(np.bincount(owners, weights * np.isin(found, words), len(docs)), None)]
        spellings = filter(None, map(self._spelling, words.tolist()))
        return Category(*place, list(spellings), docs.tolist())

    def regions(self) -> list[Ints]:
        """Return each node's region on the document map, or -1, at each level, coarse to fine."""
        return nested_regions(self.document_map, self.counts)

    def category_regions(self, sizes: Ints) -> list[Ints]:
        """Return the same for the word map, given how many words to count in each category."""
        return nested_regions(self.word_map, sizes)

    def labels(self, groups: Ints, count: int = 3) -> list[list[str]]:
        """Return the words and names that set each group of nodes apart.

        `groups` has each node's group, or -1 for none. A group's first label is its name, which
        no other group has.
        """
        return self._labeller.all_labels(np.asarray(groups), count)

    def words(self) -> list[Word]:
        """Return the words of the allowed documents, those that best name a topic first."""
        documents, weights = self._word_use
        order = best(weights * aptness(self._model.vocabulary) ** 2, None)
        categories = dict(enumerate(self._model.categories.tolist()))
        return [
            Word(categories.get(word), int(documents[word]), partial(self._spelling, word))
            for word in order[documents[order] > 0].tolist()
        ]

    def category_sizes(self) -> Ints:
        """Return how many words of allowed documents lie on each node of the word map."""
        categories = self._model.categories
        used = self._word_use[0][: len(categories)] > 0
        return np.bincount(categories[used], minlength=len(self.word_map.lattice))

    def category_of(self, word: str) -> int | None:
        text = word[: limits.QUERY_CHARACTERS]
        thesauri = self._snapshot.thesauri.values()
        words = np.array([each.word(term) for each in thesauri for term in each.analyze(text)], int)
        words = words[(words >= 0) & (words < self._model.vocabulary.mapped)]
        words = words[self._collection.shown(words, self._allowed)]
        return int(self._model.categories[words[0]]) if len(words) else None

    def key_of(self, word: str) -> str:
        """Return the string that a word shares with its inflections, whether or not it is used."""
        return " ".join(sorted(self._snapshot.thesauri[self.text_field].keys([word])))

    def direction(self, word: str) -> Floats:
        """Return which way and how far a word draws a text, in the space of the codebook.

        A text's vector is the unit sum of its words' directions, less a centre, in each of the
        runs of axes that `centres` has.
        """
        numbers, weights = self._contents(word)
        return weights @ self._model.projector.projection[numbers]

    @property
    def centres(self) -> list[Floats]:
        """What all texts share: in the collection's own axes, and then in any of an encoder."""
        projector = self._model.projector
        return np.split(projector.centre, [-projector.taught] if projector.taught else [])

    def emphasis(self, count: int) -> Floats:
        """Return what a use of a word counts for in each of a text's first places."""
        return emphasis(np.arange(count), self._model.cutting)

    def locate(self, text: str) -> int | None:
        """Return the node that a text would lie on, or None if it has no word on the map."""
        return next(iter(self.nearest_nodes(text, 1)), None)

    def nearest_nodes(self, text: str, count: int | None = None) -> list[int]:
        """Return the nodes most like a text, best first; none if it has no word on the map."""
        limits.check_text(text, limits.SEED_CHARACTERS, "text")
        vector = self._model.projector.vector(*self._contents(text))
        return best(self.document_map.response(vector), count).tolist() if vector.any() else []

    def _contents(self, text: str) -> tuple[Ints, Floats]:
        """Return a text's mapped words and their weights."""
        words, weights = text_contents(self._snapshot, text, self._allowed)
        mapped = words < self._model.vocabulary.mapped
        return words[mapped], weights[mapped]

    def _holders(self, category: int) -> Ints:
        """Return the documents that contain a word of a node of the word map."""
        leaves = enumerate(self._snapshot.leaves)
        parts = [self._snapshot.nodes(i).docs(CATEGORY, str(category)) + x.start for i, x in leaves]
        docs = np.concatenate([np.zeros(0, int), *parts])
        return docs[self._allowed(docs)]

    def _spelling(self, word: int) -> str | None:
        return self._spell(self._model.vocabulary.forms(word))

    @cached_property
    def _word_use(self) -> tuple[Ints, Floats]:
        """For each word, how many allowed documents have it, and its total weight in them."""
        width, known = self._model.projector.width, len(self._model.vocabulary)
        documents, totals = np.zeros(width, int), np.zeros(width)
        for span in chunks(len(self.docnums), _DOCUMENTS):
            owners, words, weights = self._collection.contents(self.docnums[span])
            documents += np.bincount(np.unique(owners * width + words) % width, minlength=width)
            totals += np.bincount(words, weights, width)
        return documents[:known], totals[:known]

    @cached_property
    def _labeller(self) -> Labeller:
        return Labeller(self._spell, self.docnums, self.text_field)

    @cached_property
    def _node_words(self) -> list[list[int]]:
        return self._labeller.words(np.arange(len(self.document_map.lattice)), 3)


def _place(som: Map, number: int | str) -> tuple[int, tuple[float, float], list[int]]:
    lattice = som.lattice
    if not (str(number).isdecimal() and len(str(number)) < 10 and int(number) < len(lattice)):
        raise HypergeoError(f"There is no node {number!r}. They go from 0 to {len(lattice) - 1}.")
    x, y = lattice.positions[int(number)].tolist()
    return int(number), (x, y), lattice.neighbours(int(number)).tolist()
