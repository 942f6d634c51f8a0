"""The batch trainer beside MiniSom's online rule, on the same word vectors and lattice.

In its early epochs the batch trainer looks at few samples, so MiniSom gets as many in all.
"""

import time
from dataclasses import dataclass
from statistics import median
from unittest.mock import patch

import numpy as np
from minisom import MiniSom
from scipy.sparse.linalg import svds

from benchmarks.baselines import BM25
from benchmarks.corpora import Collection
from hypergeo_whoosh.core.arrays import unit
from hypergeo_whoosh.core.som.lattice import Lattice
from hypergeo_whoosh.core.som.maps import Map, train_batch

WORDS, DIMENSIONS, SIDE, EPOCHS = 8709, 256, 27, 10
LATTICE = Lattice(SIDE, SIDE)


@dataclass(frozen=True)
class Training:
    seconds: float
    presented: int  # Samples for which a winner was found.
    quantisation_error: float
    topographic_error: float


def word_vectors(collection: Collection) -> np.ndarray:
    """Unit-length LSA vectors of the collection's commonest words."""
    weights = BM25(collection.texts).weights.T.tocsr()
    commonest = np.argsort(-np.diff(weights.indptr), kind="stable")[:WORDS]
    vectors, values, _ = svds(weights[commonest].astype(np.float32), DIMENSIONS, random_state=0)
    return unit(vectors * values)


def batch(samples: np.ndarray, final_sigma: float) -> Training:
    """The median of five runs, since one is over in a moment."""
    seconds = []
    for _ in range(5):
        started = time.perf_counter()
        rng = np.random.default_rng(0)
        with patch.object(Map, "winners", autospec=True, side_effect=Map.winners) as winners:
            som = train_batch(
                samples, LATTICE, rng, epochs=EPOCHS, final_sigma=final_sigma, euclidean=True
            )
        seconds.append(time.perf_counter() - started)
    presented = sum(len(call.args[1]) for call in winners.call_args_list)
    return Training(
        median(seconds), presented, som.quantisation_error(samples), som.topographic_error(samples)
    )


def online(samples: np.ndarray, final_sigma: float, presented: int) -> Training:
    """MiniSom's own rate and decay, under which the neighbourhood ends at a third of its start."""
    started = time.perf_counter()
    rival = MiniSom(
        SIDE, SIDE, DIMENSIONS, sigma=3 * final_sigma, topology="hexagonal", random_seed=0
    )
    rival.random_weights_init(samples)
    rival.train(samples, presented, random_order=True)
    seconds = time.perf_counter() - started
    # Both errors come from the same code, so MiniSom's nodes go to their places on our lattice.
    x, y = (axis.ravel() for axis in rival.get_euclidean_coordinates())
    codebook = rival.get_weights().reshape(-1, DIMENSIONS)[np.lexsort((x, y))]
    som = Map(LATTICE, codebook.astype(np.float32), euclidean=True)
    return Training(
        seconds, presented, som.quantisation_error(samples), som.topographic_error(samples)
    )
