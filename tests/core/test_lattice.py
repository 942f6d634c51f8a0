import numpy as np
import pytest

from hypergeo_whoosh.core.som.lattice import Lattice


@pytest.mark.parametrize(("hexagonal", "count"), [(True, 6), (False, 4)])
def test_neighbours_are_mutual_and_an_inner_node_has_them_all(hexagonal, count):
    lattice = Lattice(5, 6, hexagonal)
    pairs = {(a, b) for a in range(len(lattice)) for b in lattice.neighbours(a).tolist()}
    assert pairs == {(b, a) for a, b in pairs}
    assert len(lattice.neighbours(8)) == len(lattice.neighbours(14)) == count
    assert lattice.neighbours(0).tolist() == [1, 6]


def test_a_single_node_has_no_neighbour():
    lattice = Lattice.square(0)
    assert (len(lattice), len(lattice.neighbours(0))) == (1, 0)


@pytest.mark.parametrize("hexagonal", [True, False])
@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (5, 1), (4, 7), (7, 4)])
@pytest.mark.parametrize("sigma", [0.4, 3])
def test_smoothing_equals_the_full_neighbourhood_matrix(hexagonal, shape, sigma):
    lattice = Lattice(*shape, hexagonal)
    values = np.random.default_rng(0).normal(size=(len(lattice), 3))
    squares = ((lattice.positions[:, None] - lattice.positions) ** 2).sum(axis=2)
    expected = np.exp(-squares / (2 * sigma**2)) @ values
    assert lattice.smooth(values, sigma) == pytest.approx(expected, abs=1e-9)
