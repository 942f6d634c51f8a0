"""The words that set a group of documents apart from the rest."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import scipy

from hypergeo_whoosh.core.arrays import Floats, Ints, Sparse, best, offsets, selection
from hypergeo_whoosh.core.ranking.collection import Collection
from hypergeo_whoosh.core.text.vocabulary import Vocabulary

_ENTRIES = 1_500_000  # Labels are drawn from about this many (document, word) pairs,
_FEWEST = 4  # but from at least this many documents of each node.
_OPENINGS = 2000  # Documents whose first words are read.
_SHORT = 50  # Different words. A document with fewer is all opening.
_EXCLUSIVENESS = 0.4  # At 0 a label is the group's weightiest word; at 1, one that no other has.
# A word of fewer documents names no topic, and may be a secret of theirs.
FEWEST_HOLDERS = 3


@dataclass(frozen=True)
class Sample:
    """Some documents of every node. `weights` is (docs, words), with rows of unit length.

    `openings` has the same shape, and a one for each word that a document opens with.
    """

    docs: Ints
    nodes: Ints
    stands_for: Floats  # How many of its node's documents each one represents.
    weights: Sparse
    openings: Sparse
    aptness: Floats

    @classmethod
    def of(
        cls, collection: Collection, docs: Ints, openings_of: Callable[[Ints], list[set[int]]]
    ) -> Sample:
        """`openings_of` gives the words of some documents' titles and first lines."""
        nodes = collection.nodes[docs]
        probe = docs[:: 1 + len(docs) // 100]
        length = 1 + len(collection.contents(probe)[1]) / max(1, len(probe))
        sizes = np.bincount(nodes)
        quotas = np.minimum(sizes, np.maximum(_FEWEST, sizes * _ENTRIES / length / (len(docs) + 1)))
        order = np.lexsort([np.random.default_rng(0).random(len(docs)), nodes])
        in_order: Ints = nodes[order]
        ranks = np.arange(len(docs)) - offsets(sizes)[in_order]
        wanted = ranks < quotas[in_order]
        chosen = np.sort(order[wanted])
        docs, nodes = docs[chosen], nodes[chosen]

        owners, words, weights = collection.contents(docs)
        shape = len(docs), collection.model.projector.width
        matrix = scipy.sparse.csr_array((weights, (owners, words)), shape)[
            :, : len(collection.model.vocabulary)
        ]
        norms = np.sqrt(matrix.power(2).sum(axis=1))
        matrix.data /= norms.repeat(np.diff(matrix.indptr))
        rows = np.arange(0, len(docs) if length > _SHORT else 0, 1 + len(docs) // _OPENINGS)
        opened = zip(rows.tolist(), openings_of(docs[rows]), strict=True)
        pairs = np.array([(row, word) for row, words in opened for word in words], int)
        openings = scipy.sparse.csr_array(
            (np.ones(len(pairs)), pairs.reshape(-1, 2).T), matrix.shape
        )
        stands_for = sizes[nodes] / np.ceil(quotas[nodes])
        return cls(docs, nodes, stands_for, matrix, openings, aptness(collection.model.vocabulary))

    def is_shared(self, words: Ints) -> Ints:
        starts = self._holders.indptr
        return starts[words + 1] - starts[words] >= FEWEST_HOLDERS

    @cached_property
    def _holders(self) -> Sparse:
        return self.weights.tocsc()

    def distinctive_words(self, groups: Ints, count: int) -> list[list[int]]:
        """Return each group's best words. `groups` has each node's group, or -1 for none.

        As far as they can, the groups have different first words.
        """
        scores = self._scores(groups)
        ranked, claims = [], []
        for group, (start, end) in enumerate(pairwise(scores.indptr.tolist())):
            top = start + best(scores.data[start:end], count)
            ranked.append(scores.indices[top].tolist())
            claims += [(-score, group, i) for i, score in enumerate(scores.data[top].tolist())]
        # A word goes to the group that it fits best.
        named, taken = set(), set()
        for _, group, place in sorted(claims):
            if group not in named and ranked[group][place] not in taken:
                ranked[group].insert(0, ranked[group].pop(place))
                named.add(group)
                taken.add(ranked[group][0])
        return ranked

    def _scores(self, groups: Ints) -> Sparse:
        """Return how well each word would name each group, as (groups, words)."""
        members = selection(groups[self.nodes], groups.max() + 1).T.tocsr()
        present, was_read = self.weights.sign(), np.diff(self.openings.indptr) > 0
        holders, mass = members @ present, (members * self.stands_for) @ self.weights
        holders.sort_indices()
        mass.sort_indices()
        words, owners = mass.indices, np.arange(mass.shape[0]).repeat(np.diff(mass.indptr))

        # A good label weighs much in its group, and has little of its weight elsewhere.
        scores = mass.data * (mass.data / (self.stands_for @ self.weights)[words]) ** _EXCLUSIVENESS
        # Many of the group's documents have it, and not just one or two at length.
        scores *= np.sqrt(holders.data / members.sum(axis=1)[owners]) * (1 - 0.9 / holders.data)
        if was_read.any() and len(words):
            # Documents open with their subject, and mention taxis and credit cards further down.
            opened, read = members @ self.openings, (members * was_read) @ present
            opened.sort_indices()
            read.sort_indices()
            scores *= np.sqrt((opened[owners, words] + 0.3) / (read[owners, words] + 10))
        mass.data = scores * self.aptness[words] * self.is_shared(words)
        mass.eliminate_zeros()
        return mass

    def witnesses(self, word: int, groups: Ints, group: int, count: int) -> Ints:
        """Return the rows of `count` documents of a group that have a word, evenly spread."""
        rows = self._holders.indices[slice(*self._holders.indptr[word : word + 2])]
        rows = rows[groups[self.nodes[rows]] == group]
        return rows[:: max(1, len(rows) // count)][:count]

    def companions(self, rows: Ints, count: int) -> Ints:
        """Return the weightiest of the words that most of some documents share."""
        entries = np.concatenate([np.arange(*self.weights.indptr[row : row + 2]) for row in rows])
        words, inverse, holders = np.unique(
            self.weights.indices[entries], return_inverse=True, return_counts=True
        )
        shared = holders > 0.6 * len(rows)
        return words[shared][best(np.bincount(inverse, self.weights.data[entries])[shared], count)]


def aptness(vocabulary: Vocabulary) -> Floats:
    """How good a label each word makes, wherever it is used.

    Short words are often abbreviations or foreign, and a word that repeats where it occurs names
    a topic.
    """
    text, starts = vocabulary.keys.text, vocabulary.keys.starts
    letters = np.diff(offsets(text & 0xC0 != 0x80)[starts])  # The lead bytes of UTF-8.
    digits = np.diff(offsets((text >= ord("0")) & (text <= ord("9")))[starts])
    burstiness = vocabulary.burstiness**0.4
    return np.minimum(letters / 4, 1) ** 2 * np.where(digits, 0.001, 1) * burstiness
