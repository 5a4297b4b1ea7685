"""All that a search needs to know of one grid. It never changes, so threads may share it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from voxpath import _cells
from voxpath._kernels import astar, bricks, lattice
from voxpath._kernels.jit import Array
from voxpath._kernels.lattice import Lattice
from voxpath._kernels.steps import Steps, steps_of
from voxpath._limits import check_size, search_bytes
from voxpath.moves import Moves


@dataclass(frozen=True)
class Terrain:
    lattice: Lattice
    moves: Moves
    costs: Array | None = None  # by cell number
    least_cost: float | None = None

    @classmethod
    def build(cls, passable: Array, moves: Moves, cost: Array | None) -> "Terrain":
        narrow = cost is not None and np.can_cast(cost.dtype, np.float32)
        check_size(passable.shape, 1.2 + (0 if cost is None else 4 if narrow else 8))
        packed = lattice.pack(passable)
        if cost is None:
            _cells.check_span(moves, 1, 1)
            return cls(packed, moves)
        values = np.zeros(packed.size, np.float32 if narrow else np.float64)
        ranges = [
            _cells.cost_range(cost[box], passable[box], box)
            for box in _cells.blocks(cost.shape, 1 << 16)
        ]
        least, most = min(low for low, _ in ranges), max(high for _, high in ranges)
        if least == math.inf:  # no cell is open
            least = most = 1.0
        _cells.check_span(moves, least, most)
        lattice.copy(cost, lattice.unpadded(packed, values))
        return cls(packed, moves, values, least)

    @property
    def counts_steps(self) -> bool:
        return self.moves.counts_steps(self.costs is not None)

    @property
    def shortest_step(self) -> float:
        return min(self.moves.spacing) * (self.least_cost or 1)

    @cached_property
    def bricks(self) -> bricks.Bricks:
        return bricks.lay(self.lattice)

    @cached_property
    def steps(self) -> Steps:
        return steps_of(self.lattice, self.moves)

    @cached_property
    def guide(self) -> astar.Guide:
        return astar.guide_for(self.lattice, self.moves, self.least_cost)

    @cached_property
    def open_cells(self) -> int:
        return lattice.count_open(self.lattice)

    def joins_only(self) -> "Terrain":
        """Return the terrain that is quickest to flood and joins the same cells."""
        return self if self.counts_steps else Terrain(self.lattice, self.moves.joins_only())

    def search_bytes(self, for_field: bool) -> float:
        return search_bytes(self.counts_steps, for_field) * self.lattice.size

    def check_memory(self, for_field: bool) -> None:
        check_size(self.lattice.shape, self.search_bytes(for_field) / math.prod(self.lattice.shape))
