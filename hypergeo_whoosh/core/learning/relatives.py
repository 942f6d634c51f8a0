"""A word's relatives: the closest words on its best nodes of the word category map."""

from collections.abc import Iterator

import numpy as np
import scipy

from hypergeo_whoosh.core.arrays import Floats, Ints, Matrix, Rows, Sparse, among, offsets
from hypergeo_whoosh.core.model.relatives import Relatives
from hypergeo_whoosh.core.settings import Training
from hypergeo_whoosh.core.text.vocabulary import Vocabulary

_ROOT = 4  # Letters that two words of one root have in common, at the least.
_DERIVATIONS = 6  # Of one root, that each word is compared with on either side.


def find_relatives(
    vectors: Matrix, nodes: Ints, contexts: Sparse, vocabulary: Vocabulary, settings: Training
) -> Relatives:
    """Return each word's weighted relatives. `nodes` is (words, n): its best nodes, own first."""
    count, idf = len(vectors), vocabulary.idf
    neighbours = zip(*_neighbours(vectors, nodes, settings), strict=True)
    words, others, cosines = map(np.concatenate, neighbours)
    words, others, cosines = _with_kin(words, others, cosines, vectors, vocabulary, settings)

    order = (words * 4.0 - cosines).argsort()
    order = order[words[order] != others[order]]
    places = np.arange(len(order)) - offsets(np.bincount(words[order]))[words[order]]
    order = order[places < settings.relatives]
    words, others, cosines = words[order], others[order], cosines[order]

    weights = (np.minimum(cosines, 1) - settings.min_cosine) / (1 - settings.min_cosine)
    weights *= np.minimum(1, idf[others] / idf[words]) ** settings.generality
    kept = weights >= settings.min_weight
    matrix = scipy.sparse.csr_array((weights[kept], (words[kept], others[kept])), (count, count))
    return Relatives.by_weight(Rows.of(matrix, np.float32), settings.strong_weight)


def _neighbours(vectors: Matrix, nodes: Ints, settings: Training) -> Iterator[tuple[Ints, ...]]:
    """Yield for each node the (words that it is among the best of, its own words, cosines)."""
    size = nodes.max() + 1
    members, member_starts = _group(nodes[:, 0], size)
    askers, asker_starts = _group(nodes.ravel(), size)
    askers //= nodes.shape[1]
    for node in range(size):
        near = askers[asker_starts[node] : asker_starts[node + 1]]
        own = members[member_starts[node] : member_starts[node + 1]]
        cosines = vectors.take(near, 0) @ vectors.take(own, 0).T
        if (extra := len(own) - settings.relatives - 1) > 0:  # A crowded node has too many pairs.
            np.put_along_axis(cosines, cosines.argpartition(extra, axis=1)[:, :extra], 0, axis=1)
        rows, columns = (cosines > settings.min_cosine).nonzero()
        yield near[rows], own[columns], cosines[rows, columns]


def _group(labels: Ints, size: int) -> tuple[Ints, list[int]]:
    return labels.argsort(kind="stable"), offsets(np.bincount(labels, minlength=size)).tolist()


def _with_kin(
    words: Ints,
    others: Ints,
    cosines: Floats,
    vectors: Matrix,
    vocabulary: Vocabulary,
    settings: Training,
) -> tuple[Ints, Ints, Floats]:
    """Bring words of one root closer ("diagnosis", "diagnostic"), if they share a topic at all."""
    count = len(vectors)
    keys = sorted((vocabulary.keys[word], word) for word in range(count))
    pairs = []
    for index, (key, word) in enumerate(keys):
        for later, other in keys[index + 1 : index + 1 + _DERIVATIONS]:
            if not (key.isalpha() and len(key) >= _ROOT and later.startswith(key[:_ROOT])):
                break
            if later.startswith(key[: min(len(key), len(later)) - 1]):
                pairs += [word * count + other, other * count + word]
    kin = np.sort(np.array(pairs, np.int64))
    closeness = np.vecdot(vectors[kin // count], vectors[kin % count])
    kin, closeness = (values[closeness > settings.min_kin_cosine] for values in (kin, closeness))
    rest = ~among(words * count + others, kin)
    return (
        np.append(words[rest], kin // count),
        np.append(others[rest], kin % count),
        np.append(cosines[rest], closeness + settings.kin_bonus),
    )
