from itertools import pairwise

import numpy as np
import pytest

from hypergeo_whoosh.core.som.lattice import Lattice
from hypergeo_whoosh.core.som.maps import Map
from hypergeo_whoosh.core.som.regions import nested_regions


def random_map(side, hexagonal=True):
    return Map(Lattice(side, side, hexagonal), np.random.default_rng(0).random((side * side, 5)))


def connected(lattice, nodes):
    reached, frontier = set(), [min(nodes)]
    while frontier:
        reached.add(node := frontier.pop())
        frontier += set(lattice.neighbours(node).tolist()) & nodes - reached
    return reached == nodes


@pytest.mark.parametrize("hexagonal", [True, False])
def test_regions_are_connected_nested_and_numbered_by_size(hexagonal):
    som = random_map(30, hexagonal)
    counts = np.random.default_rng(1).integers(1, 50, 900)
    levels = nested_regions(som, counts)
    assert [level.max() + 1 for level in levels] == [16, 64, 256]
    for level in levels:
        assert (np.diff(np.bincount(level, counts)) <= 0).all()
        for region in set(level):
            assert connected(som.lattice, set(np.flatnonzero(level == region).tolist()))
    for coarse, fine in pairwise(levels):
        assert len(set(zip(coarse, fine, strict=True))) == fine.max() + 1


def test_no_region_crosses_a_sharp_border():
    som = random_map(12)
    east = som.lattice.positions[:, 0] > 4.2
    som.codebook[east] += 10
    (topics, *_) = nested_regions(som, np.ones(144, int))
    assert not set(topics[east]) & set(topics[~east])


@pytest.mark.parametrize("occupied", [[], [7], [0, 63], [0, 1, 2, 40, 41, 63]])
def test_regions_cover_the_occupied_nodes_and_their_neighbours(occupied):
    counts = np.zeros(64, int)
    counts[occupied] = 3
    (topics,) = nested_regions(som := random_map(8), counts)
    land = set(occupied).union(*map(som.lattice.neighbours, occupied))
    assert set(np.flatnonzero(topics >= 0)) == land
    assert set(topics[occupied]) == set(range(topics.max() + 1))
