"""The papers' document vectors, each as the (words, dim) projection of a document's word counts."""

import numpy as np

from hypergeo_whoosh.core.arrays import Floats, Ints, Matrix, Sparse, best
from hypergeo_whoosh.core.settings import Training
from hypergeo_whoosh.core.som.lattice import Lattice
from hypergeo_whoosh.errors import HypergeoError, LimitError

_MOST_CELLS = 1 << 27  # Half a gigabyte.


def histogram_projection(categories: Ints, lattice: Lattice, sigma: float) -> Matrix:
    """Send each word to its category's bin, blurred by a Gaussian on the lattice (Hypergeo, §3)."""
    _check_size(len(categories), len(lattice), "word_map_side")
    used, slots = np.unique(categories, return_inverse=True)
    bins = np.zeros((len(lattice), len(used)), np.float32)
    bins[used, np.arange(len(used))] = 1
    return (lattice.smooth(bins, sigma) if sigma else bins).T[slots]


def tfidf_projection(counts: Sparse, subjects: Sparse | None, settings: Training) -> Matrix:
    """Send each selected word to its own coordinate, times log(N / n) (Mehrad, eq. 1).

    `counts` is (documents, words), and `subjects` is (documents, categories) of zeros and ones.
    """
    present = counts.sign()
    idf = np.log(counts.shape[0] / np.maximum(1, present.sum(axis=0)))
    if subjects is None:
        features = by_tfidf(counts, idf, settings.papers.features)
    else:
        frequencies = (subjects.T @ present).tocsr()
        if settings.papers.feature_selection == "cf-df":
            threshold = settings.papers.category_threshold or max(2, subjects.shape[1] // 2 + 1)
            frequencies = below_category_frequency(frequencies, threshold)
        features = by_document_frequency(frequencies, settings.papers.features)
    if not len(features):
        raise HypergeoError(
            f"No word is left by feature_selection={settings.papers.feature_selection!r}. "
            "Raise category_threshold, or select by 'tf-idf'."
        )
    _check_size(len(idf), len(features), "features")
    projection = np.zeros((len(idf), len(features)), np.float32)
    projection[features, np.arange(len(features))] = idf[features]
    return projection


def by_tfidf(counts: Sparse, idf: Floats, count: int) -> Ints:
    """Return the words of the highest TF × IDF over all documents (Mehrad, endnote 5)."""
    return best(counts.sum(axis=0) * idf, count)


def by_document_frequency(frequencies: Sparse, count: int) -> Ints:
    """Let the categories take turns to name their commonest word (Mehrad, endnote 3).

    `frequencies` is (categories, words): how many documents of a category have a word.
    """
    entries = frequencies.tocoo()
    order = np.lexsort((entries.col, -entries.data, entries.row))
    turns = np.arange(len(order)) - frequencies.indptr[entries.row[order]]
    words = entries.col[order][turns.argsort(kind="stable")]
    return words[np.sort(np.unique(words, return_index=True)[1])][:count]


def below_category_frequency(frequencies: Sparse, threshold: int) -> Sparse:
    """Keep the words that occur in fewer than `threshold` categories (Mehrad, endnote 4)."""
    kept = frequencies.multiply(frequencies.sign().sum(axis=0) < threshold).tocsr()
    kept.eliminate_zeros()
    return kept


def _check_size(words: int, dimensions: int, setting: str) -> None:
    if words * dimensions > _MOST_CELLS:
        raise LimitError(
            f"{words:,} words in {dimensions:,} dimensions are too many. "
            f"Lower {setting} or max_words."
        )
