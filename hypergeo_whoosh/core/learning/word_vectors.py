"""Vectors in which words of one topic lie close together."""

import numpy as np
import scipy

from hypergeo_whoosh.core.arrays import Floats, Matrix, Sparse, unit
from hypergeo_whoosh.core.settings import Training


def latent_vectors(
    contexts: Sparse, salience: Floats, settings: Training, rng: np.random.Generator
) -> Matrix:
    """Return a unit vector for each word: latent semantic analysis of (contexts, words) counts.

    The main axes come last.
    """
    if contexts.shape[0] > settings.sample:
        contexts = contexts[np.sort(rng.choice(contexts.shape[0], settings.sample, replace=False))]
    rows, words = contexts.shape
    dimensions = max(2, int(min(settings.dimensions, 3 * rows**0.5, words / 10)))

    values = np.log1p(settings.repeat_damping * contexts.data) * salience[contexts.indices]
    weighted = scipy.sparse.csr_array((values, contexts.indices, contexts.indptr), contexts.shape)
    norms = np.sqrt(weighted.power(2).sum(axis=1)) + 1e-12
    weighted.data /= norms.repeat(np.diff(weighted.indptr))

    # Randomised subspace iteration finds the main axes of the contexts.
    basis = rng.standard_normal((words, dimensions + 10), np.float32)
    for _ in range(2):
        basis = _orthonormal(weighted.T @ (weighted @ basis))
    vectors = weighted.T @ _orthonormal(weighted @ basis)
    axes = np.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -dimensions:]
    return unit(vectors @ axes)


def _orthonormal(columns: Matrix) -> Matrix:
    """An orthonormal basis by the Gram matrix, which is several times faster than QR."""
    values, axes = np.linalg.eigh((columns.T @ columns).astype(np.float64))
    kept = values > values[-1] * 1e-7  # The rest is rounding noise in float32.
    return columns @ (axes[:, kept] / np.sqrt(values[kept])).astype(np.float32)
