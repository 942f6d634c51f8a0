"""The online rule, which moves a map for one sample at a time. MiniSom runs it."""

from collections.abc import Callable

import numpy as np
lazy from minisom import MiniSom

from hypergeo_whoosh.core.arrays import Floats, Matrix, unit
from hypergeo_whoosh.core.settings import Training
from hypergeo_whoosh.core.som.lattice import Lattice
from hypergeo_whoosh.core.som.maps import Map

_RATE_FALL = 24  # The learning rate falls to a 25th over `epochs`: from 0.5, to Kohonen's 0.02.
_REPEATS = 2  # Epochs in a row without a change of winner that make a steady state.


class OnlineMap:
    """A map in training (Hypergeo, eq. 3.4 and 3.5; Mehrad, eq. 3 and 6).

    The kernel's width falls as 1 / t, from half the map's side to `final_sigma` at step `steps`,
    and stays there. The learning rate falls as 1 / t throughout.
    """

    def __init__(self, lattice: Lattice, codebook: Matrix, steps: int, settings: Training) -> None:

        self._lattice, self._steps, self._time = lattice, steps, 0
        self._euclidean = settings.winner == "euclidean"
        sigma = max(lattice.rows / 2, lattice.columns / 2, settings.final_sigma)
        self._narrowing = sigma / settings.final_sigma - 1 + 1e-12
        self._som = MiniSom(
            lattice.columns,
            lattice.rows,
            codebook.shape[1],
            sigma=sigma,
            learning_rate=settings.papers.learning_rate,
            decay_function=lambda rate, time, _: rate / (1 + _RATE_FALL * time / steps),
            sigma_decay_function="asymptotic_decay",
            topology=settings.lattice,
            activation_distance=_distance if self._euclidean else _negated_product,
        )
        # MiniSom goes by (column, row), and shifts alternate rows counting from the last.
        self._grid = self._som.get_weights().transpose(1, 0, 2)[::-1]
        self._grid[:] = codebook.reshape(self._grid.shape)

    def present(self, sample: Floats) -> None:
        # MiniSom's width is σ / (1 + 2t / horizon), so the horizon sets how far it narrows.
        horizon = 2 * max(self._steps, self._time) / self._narrowing
        self._som.update(sample, self._som.winner(sample), self._time, horizon)
        self._time += 1

    def frozen(self) -> Map:
        codebook = self._grid.reshape(len(self._lattice), -1).astype(np.float32)
        return Map(self._lattice, codebook if self._euclidean else unit(codebook), self._euclidean)


def _distance(sample: Floats, weights: Matrix) -> Matrix:
    """Eq. 2.2, halved and less the sample's own square. MiniSom's is several times slower."""
    return 0.5 * np.vecdot(weights, weights) - weights @ sample


def _negated_product(sample: Floats, weights: Matrix) -> Matrix:
    """Eq. 2.3 with the nodes at unit length (eq. 2.4); else the longest would win everything."""
    return -(weights @ sample) / (np.sqrt(np.vecdot(weights, weights)) + 1e-12)


def initial_codebook(samples: Matrix, nodes: int, how: str, rng: np.random.Generator) -> Matrix:
    if how == "sample":
        return samples[rng.choice(len(samples), nodes, replace=len(samples) < nodes)]
    return unit(rng.standard_normal((nodes, samples.shape[1])))


def train_online(
    samples: Matrix,
    lattice: Lattice,
    settings: Training,
    rng: np.random.Generator,
    report: Callable[[str], None],
) -> Map:
    """Present the samples in random order for `epochs`, and then until steady if that is asked."""
    size = min(len(samples), settings.papers.epoch_samples)
    codebook = initial_codebook(samples, len(lattice), settings.papers.initialisation, rng)
    som = OnlineMap(lattice, codebook, settings.epochs * size, settings)

    def run_epoch() -> Map:
        for index in rng.choice(len(samples), size, replace=False):
            som.present(samples[index].astype(float))
        return som.frozen()

    for _ in range(settings.epochs):
        after = run_epoch()
    if not settings.papers.steady_change:
        return after

    watched, repeats = samples[:: len(samples) // size], 0
    for epoch in range(settings.epochs + 1, settings.papers.max_epochs + 1):
        before, after = after, run_epoch()
        same = np.array_equal(before.winners(watched), after.winners(watched))
        repeats = repeats + 1 if same else 0
        change = np.linalg.norm(after.codebook - before.codebook, axis=1).mean()
        if change < settings.papers.steady_change or repeats == _REPEATS:
            report(f"steady after {epoch} epochs")
            return after
    report(f"not steady after {max(settings.epochs, settings.papers.max_epochs)} epochs")
    return after
