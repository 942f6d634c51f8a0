"""The words that set a group of documents apart from the rest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from hypergeo_whoosh.core.arrays import Floats, Ints, Sparse, best, offsets, selection
from hypergeo_whoosh.core.ranking.collection import Collection
from hypergeo_whoosh.core.text.vocabulary import Vocabulary

_ENTRIES = 1_500_000  # Labels are drawn from about this many (document, word) pairs,
_FEWEST = 4  # but from at least this many documents of each node.
_WITNESSES = 8  # Enough to see which words keep a label company.
_EXCLUSIVENESS = 0.4  # At 0 a label is the group's weightiest word; at 1, one that no other has.


@dataclass(frozen=True)
class Sample:
    """Some documents of every node. `weights` is (docs, words), with rows of unit length."""

    docs: Ints
    nodes: Ints
    stands_for: Floats  # How many of its node's documents each one represents.
    weights: Sparse
    aptness: Floats

    @classmethod
    def of(cls, collection: Collection, docs: Ints) -> Sample:
        nodes = collection.nodes[docs]
        probe = docs[:: 1 + len(docs) // 100]
        length = 1 + len(collection.contents(probe)[1]) / max(1, len(probe))
        sizes = np.bincount(nodes)
        quotas = np.minimum(sizes, np.maximum(_FEWEST, sizes * _ENTRIES / length / (len(docs) + 1)))
        order = np.lexsort([np.random.default_rng(0).random(len(docs)), nodes])
        ranks = np.arange(len(docs)) - offsets(sizes)[nodes[order]]
        chosen = np.sort(order[ranks < quotas[nodes[order]]])
        docs, nodes = docs[chosen], nodes[chosen]

        owners, words, weights = collection.contents(docs)
        shape = len(docs), collection.model.projector.width
        matrix = scipy.sparse.csr_array((weights, (owners, words)), shape)[
            :, : len(collection.model.vocabulary)
        ]
        norms = np.sqrt(matrix.power(2).sum(axis=1))
        matrix.data /= norms.repeat(np.diff(matrix.indptr))
        return cls(
            docs,
            nodes,
            sizes[nodes] / np.ceil(quotas[nodes]),
            matrix,
            aptness(collection.model.vocabulary),
        )

    @cached_property
    def _holders(self) -> Sparse:
        return self.weights.tocsc()

    def distinctive_words(self, groups: Ints, count: int) -> list[Ints]:
        """Return each group's best words. `groups` has each node's group, or -1 for none."""
        members = selection(groups[self.nodes], groups.max() + 1).T.tocsr()
        holders = members @ self.weights.sign()
        members.data = self.stands_for[members.indices]
        mass = members @ self.weights
        holders.sort_indices()
        mass.sort_indices()
        words = mass.indices
        # A good label weighs much in its group, has little of its weight elsewhere, and is shared:
        # one document's word describes no group, and may be that document's secret.
        scores = mass.data * (mass.data / (self.stands_for @ self.weights)[words]) ** _EXCLUSIVENESS
        scores *= 1 - 0.9 / holders.data
        scores *= self.aptness[words]
        scores *= np.diff(self._holders.indptr)[words] >= min(2, len(self.docs))
        ranked = []
        for start, end in zip(mass.indptr[:-1], mass.indptr[1:], strict=True):
            top = start + best(scores[start:end], count)
            ranked.append(words[top[scores[top] > 0]])
        return ranked

    def witnesses(self, word: int, groups: Ints, group: int) -> Ints:
        """Return the rows of a few documents of a group that have a word, evenly spread."""
        rows = self._holders.indices[slice(*self._holders.indptr[word : word + 2])]
        rows = rows[groups[self.nodes[rows]] == group]
        return rows[:: max(1, len(rows) // _WITNESSES)][:_WITNESSES]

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
    burstiness = np.sqrt(vocabulary.weights / vocabulary.idf)
    return np.minimum(letters / 4, 1) ** 2 * (digits == 0) * burstiness
