"""The grid that a map's nodes lie on."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hypergeo_whoosh.core.arrays import Ints, Matrix


@dataclass(frozen=True)
class Lattice:
    """Nodes are numbered row by row. In a hexagonal lattice the odd rows shift half a step."""

    rows: int
    columns: int
    hexagonal: bool = True

    @classmethod
    def square(cls, nodes: float, hexagonal: bool = True) -> Lattice:
        side = max(1, round(math.sqrt(nodes)))
        return cls(side, side, hexagonal)

    def __len__(self) -> int:
        return self.rows * self.columns

    @cached_property
    def positions(self) -> Matrix:
        """Each node's (x, y); neighbours are one apart."""
        row, column = np.divmod(np.arange(len(self)), self.columns)
        if self.hexagonal:
            return np.column_stack([column + 0.5 * (row % 2), row * math.sqrt(0.75)])
        return np.column_stack([column, row]).astype(float)

    def neighbours(self, node: int) -> Ints:
        distances = np.hypot(*(self.positions - self.positions[node]).T)
        return np.flatnonzero(np.isclose(distances, 1))

    def smooth(self, values: Matrix, sigma: float) -> Matrix:
        """Sum (nodes, dim) values under a Gaussian around each node (Hypergeo, eq. 3.5)."""

        def gaussian(a: Matrix, b: Matrix) -> Matrix:
            # The floor keeps float32 out of its subnormal range, where products crawl.
            exponent = np.minimum((a[:, None] - b) ** 2 / (2 * sigma**2), 30)
            return np.exp(-exponent).astype(values.dtype)

        # The Gaussian factors into x and y, so no nodes × nodes matrix is needed.
        grid = values.reshape(self.rows, self.columns, -1)
        x, y = self.positions.reshape(self.rows, self.columns, 2).transpose(2, 0, 1)
        smoothed = np.empty_like(grid)
        for parity in range(min(2, self.rows)):
            across = gaussian(x[parity], x.ravel()).reshape(self.columns, self.rows, -1)
            blurred = (across.transpose(1, 0, 2) @ grid).reshape(self.rows, -1)
            down = gaussian(y[parity::2, 0], y[:, 0]) @ blurred
            smoothed[parity::2] = down.reshape(-1, *grid.shape[1:])
        return smoothed.reshape(values.shape)
