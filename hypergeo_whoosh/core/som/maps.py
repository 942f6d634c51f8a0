"""A self-organising map, and the batch rule that trains it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hypergeo_whoosh.core.arrays import Floats, Ints, Matrix, best_per_row, chunks, selection, unit
from hypergeo_whoosh.core.som.lattice import Lattice

_CELLS = 1 << 20  # Scores of samples against nodes held at once; these stay in the CPU's cache.


@dataclass(frozen=True)
class Map:
    """`codebook` is (nodes, dim). Winners are by Euclidean distance or by inner product."""

    lattice: Lattice
    codebook: Matrix
    euclidean: bool = False

    @cached_property
    def _half_norms(self) -> Floats:
        return 0.5 * np.vecdot(self.codebook, self.codebook)

    def response(self, samples: Matrix) -> Matrix:
        """Score every node for each sample; the highest wins (Hypergeo, eq. 2.2, 2.3)."""
        scores = samples @ self.codebook.T
        if self.euclidean:
            # |x - m|² = |x|² - 2 x·m + |m|², and |x|² is the same for every node.
            scores -= self._half_norms
        return scores

    def winners(self, samples: Matrix, count: int = 1) -> Ints:
        """Return each sample's `count` best nodes, as (samples, count) (Hypergeo, eq. 3.4)."""
        spans = chunks(len(samples), 1 + _CELLS // len(self.codebook))
        blocks = (self.response(samples[span]) for span in spans)
        if count == 1:
            return np.concatenate([scores.argmax(axis=1) for scores in blocks])[:, None]
        return np.concatenate([best_per_row(scores, count) for scores in blocks])

    def quantisation_error(self, samples: Matrix) -> float:
        """The mean distance from a sample to its winner."""
        nearest = self.codebook[self.winners(samples)[:, 0]]
        return float(np.linalg.norm(samples - nearest, axis=1).mean())

    def topographic_error(self, samples: Matrix) -> float:
        """The share of samples whose two best nodes are not neighbours."""
        places = self.lattice.positions[self.winners(samples, 2)]
        return float(np.mean(np.hypot(*(places[:, 0] - places[:, -1]).T) > 1.01))

    def u_matrix(self) -> Floats:
        """Each node's mean distance to its neighbours: high on the borders of clusters."""
        distances = (
            np.linalg.norm(self.codebook[self.lattice.neighbours(node)] - vector, axis=1)
            for node, vector in enumerate(self.codebook)
        )
        return np.array([gaps.mean() if len(gaps) else 0.0 for gaps in distances])


def train_batch(
    samples: Matrix,
    lattice: Lattice,
    rng: np.random.Generator,
    *,
    epochs: int = 10,
    final_sigma: float = 0.5,
    euclidean: bool = False,
) -> Map:
    """Move every node to the neighbourhood-weighted mean of the samples, epoch by epoch.

    For inner-product winners the nodes are kept on the unit sphere.
    """
    samples = samples[rng.permutation(len(samples))].astype(np.float32, copy=False)
    codebook = _principal_plane(samples[:2000], lattice)
    first_sigma = max(lattice.rows / 5, lattice.columns / 5, final_sigma)
    for sigma in np.geomspace(first_sigma, final_sigma, epochs):
        # A wide neighbourhood averages over many nodes, so it needs few samples for each.
        batch = samples[: max(1000, int(12 * len(lattice) / sigma**2))]
        som = Map(lattice, codebook if euclidean else unit(codebook), euclidean)
        members = selection(som.winners(batch)[:, 0], len(lattice)).T
        counts = members @ np.ones((len(batch), 1), np.float32)
        codebook = lattice.smooth(members @ batch, sigma) / lattice.smooth(counts, sigma)
    return Map(lattice, codebook if euclidean else unit(codebook), euclidean)


def _principal_plane(samples: Matrix, lattice: Lattice) -> Matrix:
    """Spread the nodes over the samples' two main axes, so that the map starts out ordered."""
    centred = samples - samples.mean(axis=0)
    axes = centred[:2].T
    for _ in range(6):
        axes = np.linalg.qr(centred.T @ (centred @ axes)).Q
    spread = (centred @ axes).std(axis=0)
    places = lattice.positions - lattice.positions.mean(axis=0)
    places = (places / (places.std(axis=0) + 1e-9))[:, : len(spread)]
    return (samples.mean(axis=0) + (places * spread) @ axes.T).astype(np.float32)
