"""All that a search needs to know of one grid. It never changes, so threads may share it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from voxpath import _cells
from voxpath._kernels import bricks, lattice, rules
from voxpath._kernels.jit import Array
from voxpath._kernels.lattice import Lattice
from voxpath._kernels.rules import Costs
from voxpath._limits import check_size
from voxpath.moves import Moves


@dataclass(frozen=True)
class Terrain:
    lattice: Lattice
    moves: Moves
    costs: Costs

    @classmethod
    def build(cls, passable: Array, moves: Moves, cost: Array | None) -> "Terrain":
        narrow = cost is not None and np.can_cast(cost.dtype, np.float32)
        check_size(passable.shape, 1.2 + (0 if cost is None else 4 if narrow else 8))
        packed = lattice.pack(passable)
        if cost is None:
            _cells.check_span(moves, 1, 1)
            return cls(packed, moves, Costs())
        values = np.zeros(packed.size, np.float32 if narrow else np.float64)
        ranges = [
            _cells.cost_range(cost[box], passable[box], box) for box in _cells.blocks(cost.shape)
        ]
        least, most = min(low for low, _ in ranges), max(high for _, high in ranges)
        if least == math.inf:  # no cell is open
            least = most = 1.0
        _cells.check_span(moves, least, most)
        lattice.copy(cost, lattice.unpadded(packed, values))
        costs = Costs(narrow=values, least=least) if narrow else Costs(wide=values, least=least)
        return cls(packed, moves, costs)

    @property
    def counts_steps(self) -> bool:
        return rules.counts_steps(self.moves, self.costs)

    @cached_property
    def bricks(self) -> bricks.Bricks:
        return bricks.lay(self.lattice)

    @cached_property
    def route_rules(self) -> rules.Rules:
        return rules.for_routes(self.lattice, self.moves, self.costs)

    @cached_property
    def open_cells(self) -> int:
        return lattice.count_open(self.lattice)

    def joins_only(self) -> "Terrain":
        """Return the terrain that is quickest to flood and joins the same cells."""
        neighbours = 6 if self.moves.joins_by_faces else self.moves.neighbours
        moves = replace(self.moves, neighbours=neighbours, spacing=(1.0, 1.0, 1.0))
        plain = Terrain(self.lattice, moves, Costs())
        return self if self.counts_steps else plain

    def check_memory(self, bytes_per_number: float) -> None:
        per_cell = bytes_per_number * self.lattice.size / math.prod(self.lattice.shape)
        check_size(self.lattice.shape, per_cell)
