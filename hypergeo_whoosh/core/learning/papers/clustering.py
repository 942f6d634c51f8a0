"""Mehrad's competitive clustering with two thresholds, and a lattice for its clusters."""

import math

import numpy as np
lazy from scipy.optimize import linear_sum_assignment

from hypergeo_whoosh.core.arrays import Floats, Matrix, unit
from hypergeo_whoosh.core.settings import Training
from hypergeo_whoosh.core.som.lattice import Lattice
from hypergeo_whoosh.core.som.maps import Map, train_batch

_MOST_CLUSTERS = 1024


def compete(similarities: Floats, threshold: float) -> int | None:
    """Return the last cluster left when, round by round, those below the mean drop out."""
    active = (similarities > threshold).nonzero()[0]
    while len(active) > 1:
        above = similarities[active] > similarities[active].mean()
        active = active[above] if 0 < above.sum() < len(active) else active[:1]  # Or they are tied.
    return int(active[0]) if len(active) else None


def cluster(samples: Matrix, settings: Training) -> Matrix:
    """Take unit vectors in turn, and return the centroids of the clusters that they form.

    Clusters compete by cosine. The winner must then pass by the Tanimoto coefficient, which is
    lower for a loose cluster, since its centroid is short.
    """
    most = settings.document_map_side**2 or _MOST_CLUSTERS
    centroids = np.zeros((min(most, len(samples)), samples.shape[1]), np.float32)
    directions, sizes, count = centroids.copy(), np.zeros(len(centroids)), 0
    for sample in samples:
        cosines = directions[:count] @ sample
        winner = compete(cosines, settings.papers.activation_threshold)
        if (
            winner is None
            or _tanimoto(sample, centroids[winner]) < settings.papers.acceptance_threshold
        ):
            winner = count if count < most else int(cosines.argmax())
        count = max(count, winner + 1)
        sizes[winner] += 1
        centroids[winner] += (sample - centroids[winner]) / sizes[winner]
        directions[winner] = unit(centroids[winner])
    return centroids[:count]


def _tanimoto(a: Floats, b: Floats) -> float:
    return float(a @ b / (a @ a + b @ b - a @ b))


def lay_out(centroids: Matrix, hexagonal: bool, rng: np.random.Generator) -> Map:
    """Give each cluster a node, with like clusters near each other."""

    columns = math.ceil(math.sqrt(len(centroids)))
    lattice = Lattice(math.ceil(len(centroids) / columns), columns, hexagonal)
    directions = unit(centroids)
    guide = train_batch(directions, lattice, rng, final_sigma=1.0)
    _, nodes = linear_sum_assignment(guide.response(directions), maximize=True)

    placed = np.zeros_like(guide.codebook)
    taken = np.zeros((len(lattice), 1), np.float32)
    placed[nodes], taken[nodes] = directions, 1
    # A spare node is a mean of clusters, so its inner product never beats the best of theirs.
    spare = lattice.smooth(placed, 1.0) / lattice.smooth(taken, 1.0)
    return Map(lattice, np.where(taken, placed, spare))
