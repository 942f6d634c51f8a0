"""Cut a map into nested regions: Ward's clustering, in which only neighbours may merge."""

import heapq
import math
from collections.abc import Iterator

import numpy as np

from hypergeo_whoosh.core.arrays import Ints
from hypergeo_whoosh.core.som.maps import Map

_MOST_TOPICS = 16  # As many as a list shows at a glance, and as hues can be told apart.
_BRANCHING = 4  # Each level has about this many parts for each region of the one above.
_SMALLEST_REGION = 3  # Nodes, on average. Below that, the nodes' own labels serve.


def nested_regions(som: Map, counts: Ints) -> list[Ints]:
    """Return each node's region at each level, coarse to fine; a level's largest region is 0.

    `counts` is what each node holds. An empty node joins its most similar occupied neighbour;
    with none, it is in no region, which is written -1.
    """
    occupied = int(np.count_nonzero(counts))
    sizes = [min(_MOST_TOPICS, round(2.5 * math.sqrt(occupied)), max(occupied, 1))]
    while occupied and sizes[-1] * _BRANCHING * _SMALLEST_REGION <= occupied:
        sizes.append(sizes[-1] * _BRANCHING)

    levels = []
    hosts = _hosts(som, counts)
    merges = _merges(som, counts)
    owners = np.arange(len(counts))
    totals = counts.astype(float)
    for size in reversed(sizes):
        while occupied > max(size, 1):
            kept, merged = next(merges)
            occupied -= bool(totals[kept] and totals[merged])
            owners[owners == merged] = kept
            totals[kept] += totals[merged]
            totals[merged] = 0
        ranks = (-totals).argsort(kind="stable").argsort()
        regions = ranks[owners]
        levels.append(np.where(hosts >= 0, regions.take(hosts), -1))
    return levels[::-1]


def _hosts(som: Map, counts: Ints) -> Ints:
    hosts = np.where(counts > 0, np.arange(len(counts)), -1)
    for node in np.flatnonzero(counts == 0).tolist():
        near = som.lattice.neighbours(node)
        if len(near := near[counts[near] > 0]):
            gaps = som.codebook[near] - som.codebook[node]
            hosts[node] = near[np.vecdot(gaps, gaps).argmin()]
    return hosts


def _merges(som: Map, counts: Ints) -> Iterator[tuple[int, int]]:
    """Yield the (kept, merged) regions whose union adds least to the variance, in turn."""
    centres = np.array(som.codebook, np.float32)
    # The root keeps a crowded node from being a region alone; an empty one costs nearly nothing.
    weights = np.sqrt(counts) + 1e-6
    borders = [set(som.lattice.neighbours(node).tolist()) for node in range(len(counts))]
    ages = [0] * len(counts)
    heap: list[tuple[float, int, int, int, int]] = []

    def offer(a: int, others: list[int]) -> None:
        gaps = centres[others] - centres[a]
        costs = np.vecdot(gaps, gaps) / (1 / weights[a] + 1 / weights[others])
        for b, cost in zip(others, costs.tolist(), strict=True):
            heapq.heappush(heap, (cost, a, b, ages[a], ages[b]))

    for node, others in enumerate(borders):
        offer(node, [other for other in others if other > node])
    while heap:
        _, a, b, age_a, age_b = heapq.heappop(heap)
        if (age_a, age_b) != (ages[a], ages[b]):
            continue  # One of them has changed since this offer.
        yield a, b
        weights[a] += weights[b]
        centres[a] += (centres[b] - centres[a]) * (weights[b] / weights[a])
        ages[a] += 1
        ages[b] += 1
        for other in borders[b] - {a}:
            borders[other] = borders[other] - {b} | {a}
        borders[a] = (borders[a] | borders[b]) - {a, b}
        offer(a, list(borders[a]))
