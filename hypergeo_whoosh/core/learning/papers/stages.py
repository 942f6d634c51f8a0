"""Pick the paper's method that the settings name, for the stages that read the whole text."""

from collections.abc import Sequence

import numpy as np

from hypergeo_whoosh.core.arrays import Ints, Matrix, Rows, Sparse, selection, unit
from hypergeo_whoosh.core.learning.papers import document_vectors, word_order
from hypergeo_whoosh.core.model.projector import Projector
from hypergeo_whoosh.core.model.relatives import Relatives
from hypergeo_whoosh.core.settings import Training
from hypergeo_whoosh.core.som.lattice import Lattice
from hypergeo_whoosh.core.text.corpus import Part
from hypergeo_whoosh.core.text.vocabulary import Vocabulary


def numbers(parts: Sequence[Part]) -> set[str]:
    """Return the terms that have no letter."""
    terms = (term for part in parts for tally in part.tallies for term in tally.terms)
    return {term for term in terms if not any(map(str.isalpha, term))}


def word_vectors(
    parts: Sequence[Part],
    stemmed: Sequence[bool],
    vocabulary: Vocabulary,
    contexts: Sparse,
    settings: Training,
    rng: np.random.Generator,
) -> Matrix:
    text = word_order.WordOrder.of(parts, stemmed, vocabulary)
    if settings.word_vectors == "context":
        vectors = unit(rng.standard_normal((text.size, settings.dimensions), np.float32))
        return word_order.learn_contexts(vectors, text, _documents(parts, contexts), settings)
    if settings.word_vectors == "preceding":
        bigrams = word_order.preceding_contexts(text)
    else:
        bigrams = word_order.surrounding_contexts(text, settings.papers.epsilon)
    return unit(word_order.random_projection(bigrams, settings.dimensions, rng))


def category_relatives(categories: Ints) -> Relatives:
    """Relate each word, at full weight, to every other word on its node (Hypergeo, §3)."""
    members = selection(categories, categories.max() + 1)
    together = (members @ members.T).tocsr()
    together.setdiag(0)
    together.eliminate_zeros()
    together.sort_indices()
    return Relatives.by_weight(Rows.of(together, np.float32), 1)


def projector(
    parts: Sequence[Part],
    vocabulary: Vocabulary,
    contexts: Sparse,
    lattice: Lattice,
    categories: Ints,
    subjects: Sparse | None,
    settings: Training,
) -> Projector:
    if settings.document_vectors == "histogram":
        projection = document_vectors.histogram_projection(
            categories, lattice, settings.papers.smoothing
        )
    else:
        counts = _documents(parts, contexts)
        projection = document_vectors.tfidf_projection(counts, subjects, settings)
    # Contents are counts times salience, which labels need. The projection takes it out again.
    salience = vocabulary.salience[: vocabulary.mapped, None]
    projection /= np.where(salience > 0, salience, 1)
    return Projector(vocabulary, projection, np.zeros(projection.shape[1], np.float32), linear=True)


def _documents(parts: Sequence[Part], contexts: Sparse) -> Sparse:
    """Join the contexts into (documents to learn from, words) counts."""
    sizes = np.concatenate([part.context_counts[part.learnable] for part in parts])
    return selection(np.arange(len(sizes)).repeat(sizes), len(sizes)).T.tocsr() @ contexts
