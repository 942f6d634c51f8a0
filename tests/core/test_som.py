"""The batch trainer and its measures, with MiniSom as the reference."""

import tracemalloc

import numpy as np
import pytest
from minisom import MiniSom

from hypergeo_whoosh.core.arrays import unit
from hypergeo_whoosh.core.som.lattice import Lattice
from hypergeo_whoosh.core.som.maps import Map, train_batch

SIDE = 9  # With an even side, MiniSom's U-matrix and its coordinates shift different rows.


def clusters(seed, count=600):
    rng = np.random.default_rng(seed)
    labels = rng.integers(6, size=count)
    samples = rng.normal(size=(6, 10))[labels] + 0.4 * rng.normal(size=(count, 10))
    return samples.astype(np.float32), labels


def batch(samples, seed=0, side=SIDE, **options):
    return train_batch(samples, Lattice(side, side), np.random.default_rng(seed), **options)


def as_minisom(som):
    twin = MiniSom(SIDE, SIDE, som.codebook.shape[1], topology="hexagonal")
    twin.get_weights()[:] = som.codebook.reshape(SIDE, SIDE, -1).transpose(
        1, 0, 2
    )  # Columns first.
    return twin


@pytest.mark.parametrize("seed", range(3))
def test_both_errors_and_the_u_matrix_equal_minisoms(seed):
    samples, _ = clusters(seed)
    som = batch(samples, euclidean=True)
    twin = as_minisom(som)
    assert som.quantisation_error(samples) == pytest.approx(twin.quantization_error(samples), 1e-4)
    assert som.topographic_error(samples) == pytest.approx(
        twin.topographic_error(samples), abs=0.004
    )
    expected = twin.distance_map(scaling="mean").T.ravel()
    assert som.u_matrix() / som.u_matrix().max() == pytest.approx(expected, 1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_the_batch_rule_fits_and_orders_as_well_as_minisoms_online_rule(seed):
    samples, _ = clusters(seed)
    online = MiniSom(SIDE, SIDE, 10, sigma=2, topology="hexagonal", random_seed=seed)
    online.random_weights_init(samples)
    online.train(samples, 5 * len(samples), random_order=True)
    som = batch(samples, euclidean=True, final_sigma=2 / 3)  # Where MiniSom's radius ends.
    assert som.quantisation_error(samples) <= 1.05 * online.quantization_error(samples)
    assert som.topographic_error(samples) <= online.topographic_error(samples) + 0.05


def test_on_the_sphere_nodes_have_unit_length_and_keep_clusters_apart():
    samples, labels = clusters(0)
    som = batch(unit(samples))
    assert np.linalg.norm(som.codebook, axis=1) == pytest.approx(1, 1e-4)
    nodes = som.winners(unit(samples))[:, 0]
    purity = sum(np.bincount(labels[nodes == node]).max() for node in set(nodes)) / len(labels)
    assert purity > 0.95


def test_the_seed_decides_the_map():
    samples, _ = clusters(0, 3000)
    first, again, other = (batch(samples, seed).codebook for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("euclidean", [True, False])
def test_winners_come_best_first(euclidean):
    rng = np.random.default_rng(0)
    samples, codebook = rng.normal(size=(50, 4)), rng.normal(size=(9, 4))
    distances = np.linalg.norm(samples[:, None] - codebook, axis=2)
    expected = (distances if euclidean else -samples @ codebook.T).argsort(axis=1)
    som = Map(Lattice(3, 3), codebook, euclidean)
    for count in 1, 3, 20:
        assert np.array_equal(som.winners(samples, count), expected[:, :count])


@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (2, 4), (30, 1), (30, 4)])
@pytest.mark.parametrize("side", [1, 12])
def test_few_or_identical_samples_give_a_finite_map(shape, side):
    samples = unit(np.ones(shape, np.float32))
    som = batch(samples, side=side)
    assert som.quantisation_error(samples) == pytest.approx(0, abs=1e-4)
    assert np.isfinite(som.codebook).all()
    assert np.isfinite(som.u_matrix()).all()


def test_the_errors_are_measured_in_chunks():
    rng = np.random.default_rng(0)
    samples = rng.normal(size=(20_000, 4)).astype(np.float32)
    som = Map(Lattice(50, 50), rng.normal(size=(2500, 4)).astype(np.float32), euclidean=True)
    tracemalloc.start()
    som.quantisation_error(samples)
    som.topographic_error(samples)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000 * 2500 * 4 / 4  # A quarter of all the distances.
