"""A grid's copy in the core: its cells and costs, and the core's numbers for those cells."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from voxpath import _core, _limits
from voxpath.grid import _blocks, boxes, checks, radius, selection
from voxpath.grid._clearance import clearance_of
from voxpath.grid.boxes import Box, Shape
from voxpath.grid.moves import Moves

Nodes = NDArray[np.uint32]  # the core's own numbers for cells
# What becomes of rock that a caller names. Only that in a slice or a mask can be skipped.
Rock = Literal["skip", "refuse", "keep"]

_COST_BLOCK_CELLS = 1 << 16
# The least sides of the tiles in which a radius is applied. Rows are long, as that is quickest.
_ERODED_TILE = (48, 48, 512)


class Terrain:
    """Cells are kept as three layers of bits, each a part of the one before.

    `given` are those that the caller made passable. Of these, `open` have a finite cost, and of
    those, `usable` are clear of rock by the radius. Layers that cannot differ are one object.
    The core searches only the last, and calls a cell "open" if its bit is set in any layer at hand.
    """

    def __init__(
        self,
        passable: NDArray[np.bool_],
        moves: Moves,
        cost: NDArray[Any] | None,
        ball_radius: float = 0,
    ) -> None:
        self.shape: Shape = passable.shape
        self.core_shape = _blocks.core_shape(self.shape)
        self.moves, self.radius = moves, ball_radius
        self.margins = radius.margins(moves.spacing, ball_radius)
        self.cost_type = None if cost is None else checks.cost_type_for(cost.dtype)
        checks.check_step_range(moves, cost is not None)
        self.check_size(self.cost_type)

        self.given = self.open = _core.Lattice(self.core_shape)
        for box, block in _blocks.blocks_of(passable, _blocks.BLOCK_CELLS):
            self.given.set_open(*_blocks.placed(box, block))
        if cost is not None:
            self._leave_out_infinite_costs(cost)
        self.usable = _core.Lattice(self.core_shape) if any(self.margins) else self.open
        if any(self.margins):
            for box, block in self.usable_blocks(boxes.whole(self.shape)):
                self.usable.set_open(*_blocks.placed(box, block))
        self.core = self.core_under(moves)
        if cost is not None:
            for box, block in _blocks.blocks_of(cost, _COST_BLOCK_CELLS):
                self.core.set_costs(*_blocks.placed(box, block.astype(self.cost_type, copy=False)))
            self.core.find_least_cost()

    def check_size(self, cost_type: np.dtype[Any] | None) -> None:
        cost_size = 0 if cost_type is None else cost_type.itemsize
        _limits.check_size(self.shape, _limits.grid_bytes(self.core_shape, cost_size))

    def core_under(self, moves: Moves) -> _core.Terrain:
        moves = moves.in_3d()
        rules = (moves.adjacent, moves.cut_corners, moves.spacing, moves.is_any_angle)
        return _core.Terrain(self.usable, *rules)

    def _leave_out_infinite_costs(self, cost: NDArray[Any]) -> None:
        for box, block in _blocks.blocks_of(cost, _COST_BLOCK_CELLS):
            given, corner = self.read(self.given, box), boxes.corner(box)
            is_open = checks.open_under_costs(block, given, self.moves, partial(np.add, corner))
            if is_open is not given:
                if self.open is self.given:
                    self.open = self.given.copy()
                self.open.set_open(*_blocks.placed(box, is_open))

    def usable_blocks(self, box: Box) -> Iterator[tuple[Box, NDArray[np.bool_]]]:
        """Work out from the open cells which are usable in a box, a tile at a time."""
        least = _ERODED_TILE[-len(box) :]
        sides = [max(side, 6 * margin) for side, margin in zip(least, self.margins, strict=True)]
        for tile in boxes.tiles_in(box, sides):
            around = boxes.widened(tile, self.margins, self.shape)
            _limits.check_size(boxes.extent(around), _limits.RADIUS_BYTES)
            usable = radius.usable(self.passable(around), self.moves.spacing, self.radius)
            yield tile, np.ascontiguousarray(usable[boxes.counted_from(boxes.corner(around), tile)])

    # What the grid holds.

    def read(self, layer: _core.Lattice, box: Box | None = None) -> NDArray[np.bool_]:
        return _blocks.read(layer, self.shape, box)

    def passable(self, box: Box | None = None) -> NDArray[np.bool_]:
        """Return a new copy of the open cells, in one box or in all the grid."""
        return self.read(self.open, box)

    def clearance(self) -> NDArray[np.float32]:
        _limits.check_size(self.shape, _limits.CLEARANCE_BYTES)
        if self.open.count_open() == math.prod(self.shape):
            return np.full(self.shape, np.inf, np.float32)
        return clearance_of(self.passable(), self.moves.spacing)

    def cost(self) -> NDArray[Any] | None:
        if self.cost_type is None:
            return None
        cost = np.empty(self.shape, self.cost_type)
        for block in boxes.blocks(self.shape, _blocks.BLOCK_CELLS):
            self.core.get_costs(*_blocks.placed(block, cost[block]))
        return cost

    @cached_property
    def usable_count(self) -> int:
        return self.usable.count_open()

    @property
    def has_equal_steps(self) -> bool:
        return self.moves.has_equal_steps(self.cost_type is not None)

    @property
    def shortest_step(self) -> float:
        return min(self.moves.spacing) * self.core.least_cost

    # From cells to nodes, and back.

    def nodes(self, cells: selection.Cells, role: str, rock: Rock = "skip") -> Nodes:
        """Return the cells that a caller names, in the order given."""
        if selection.is_plain_cell(cells, self.shape):  # the usual case, made quick
            cell = cells if len(cells) == 3 else (0, *cells)
            if node := self.usable.node_of(cell, rock == "keep"):
                return np.array([node], np.uint32)
        chosen = selection.select(cells, self.shape, role)

        def nodes_under(masks: Iterator[tuple[Box, NDArray[np.bool_]]]) -> Nodes:
            parts = [np.empty(0, np.uint32)]
            for box, mask in masks:
                parts.append(self.nodes_in(box, mask, keeps_rock=rock == "keep"))
                if rock == "refuse" and len(parts[-1]) < np.count_nonzero(mask):
                    unusable = np.argwhere(mask & ~self.read(self.usable, box))
                    self._refuse(unusable + boxes.corner(box), 0, role)
            return np.concatenate(parts)

        if chosen.mask is not None:
            return nodes_under(_blocks.blocks_of(chosen.mask, _blocks.BLOCK_CELLS, in_order=True))
        listed = self.usable.nodes_of(_blocks.core_cells(chosen.listed), rock == "keep")
        if len(listed) < len(chosen.listed):
            self._refuse(chosen.listed, len(listed), role)
        return chosen.interleaved(listed, lambda index: nodes_under(chosen.masks_of(index)))

    def _refuse(self, cells: NDArray[np.int64], position: int, role: str) -> None:
        cell = cells[position].tolist()
        is_open = self.passable(boxes.spanning(cell, cell))
        fault = radius.too_near(self.radius) if is_open.all() else "is in rock"
        selection.refuse(cells, np.arange(len(cells)) == position, role, fault)

    def nodes_in(self, box: Box, mask: NDArray[np.bool_], keeps_rock: bool = False) -> Nodes:
        return self.usable.nodes_in(*_blocks.placed(box, mask), keeps_rock)

    def cells_of(self, nodes: Nodes) -> NDArray[np.int64]:
        return self.own_indices(self.usable.cells_of(nodes))

    def own_indices(self, cells: NDArray[Any]) -> NDArray[Any]:
        """Turn the core's cells, which have three indices, into the grid's."""
        return cells if len(self.shape) == 3 else np.ascontiguousarray(cells[..., 1:])
