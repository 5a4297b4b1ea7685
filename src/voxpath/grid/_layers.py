"""Which cells of a grid are passable, open and usable, a bit each, and how an edit changes that."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath import _core, _limits
from voxpath.grid import _blocks, boxes, checks, faces, wrapping
from voxpath.grid._bodies import body_of
from voxpath.grid.boxes import Box, Cell, Shape
from voxpath.grid.clearance import distances_to_walls, wrapped_clearance
from voxpath.grid.moves import Moves
from voxpath.grid.selection import IN_ROCK

Nodes = NDArray[np.uint32]  # the core's own numbers for cells
Flags = NDArray[np.uint8]  # bools, as the core takes them

# The least sides of the tiles in which usable cells are found. Rows are long, as that is quickest.
_ERODED_TILE = (48, 48, 512)
# Finding them in one more box takes about as long as this many more cells.
_CELLS_PER_BOX = 50_000


class Layers:
    """Three layers of bits, each a part of the one before.

    `given` are the cells that the caller made passable. Of these, `open` have a finite cost, and of
    those, `usable` have room for the body that moves. Layers that cannot differ are one object.
    The core searches only the last, and calls a cell "open" if its bit is set in any layer at hand.
    """

    def __init__(
        self, passable: NDArray[np.bool_], moves: Moves, cost: NDArray[Any] | None, radius: float
    ) -> None:
        self.shape: Shape = passable.shape
        self.metric, self.radius = moves.metric, radius
        self.open_faces = faces.NO_FACES
        self.wrap, self._body = moves.wrap, body_of(self.shape, moves, radius)
        self._margins = self._body.margins if self._body else ()

        self.given = self.open = _core.Lattice(_blocks.core_shape(self.shape))
        for box, block in _blocks.blocks_of(passable, _blocks.BLOCK_CELLS):
            self.given.set_open(*_blocks.placed(box, block))
        if cost is not None:
            self._leave_out_infinite_costs(cost, moves)
        self.usable = self.open
        if self._body:
            self.usable = _core.Lattice(_blocks.core_shape(self.shape))
            for box, block in self._usable_blocks(boxes.whole(self.shape)):
                self.usable.set_open(*_blocks.placed(box, block))

    def _leave_out_infinite_costs(self, cost: NDArray[Any], moves: Moves) -> None:
        for box, block in _blocks.blocks_of(cost, _blocks.COST_BLOCK_CELLS):
            given, corner = self.given_cells(box), boxes.corner(box)
            is_open = checks.open_under_costs(block, given, moves, partial(np.add, corner))
            if is_open is not given:
                if self.open is self.given:
                    self.open = self.given.copy()
                self.open.set_open(*_blocks.placed(box, is_open))

    def _usable_blocks(self, box: Box) -> Iterator[tuple[Box, NDArray[np.bool_]]]:
        """Work out from the open cells which are usable in a box, a tile at a time."""
        least = _ERODED_TILE[-len(box) :]
        sides = [max(side, 6 * margin) for side, margin in zip(least, self._margins, strict=True)]
        assert self._body
        for tile in boxes.tiles_in(box, sides):
            is_usable = self._body.usable_in(tile, self.open_cells, self.open_faces)
            yield tile, np.ascontiguousarray(is_usable)

    def _widened(self, box: Box) -> list[Box]:
        around = wrapping.widened(box, self._margins, self.shape, self.wrap)
        return [part for part, _ in wrapping.pieces(around, self.shape, self.wrap)]

    def fault_at(self, cell: Cell) -> str:
        """Say why a cell is not usable."""
        is_open = self.open_cells(boxes.spanning(cell, cell)).all()
        return self._body.fault_at(cell, self.open_cells) if is_open and self._body else IN_ROCK

    # Each of these three returns a new copy of a layer, in one box or in all the grid.

    def given_cells(self, box: Box | None = None) -> NDArray[np.bool_]:
        return _blocks.read(self.given, self.shape, box)

    def open_cells(self, box: Box | None = None) -> NDArray[np.bool_]:
        return _blocks.read(self.open, self.shape, box)

    def usable_cells(self, box: Box | None = None) -> NDArray[np.bool_]:
        return _blocks.read(self.usable, self.shape, box)

    @cached_property
    def usable_count(self) -> int:
        return self.usable.count_open()

    def clearance(self, open_faces: faces.Faces = faces.NO_FACES) -> NDArray[np.float32]:
        _limits.check_size(self.shape, _limits.CLEARANCE_BYTES)
        if self.open.count_open() == math.prod(self.shape):
            indices, open_faces = (
                np.indices(self.shape, sparse=True),
                open_faces | wrapping.joined_faces(self.wrap),
            )
            return distances_to_walls(indices, self.shape, self.metric, open_faces)
        return wrapped_clearance(self.open_cells(), self.metric, open_faces, self.wrap)

    # From cells to nodes, and back.

    def nodes_in(self, box: Box, mask: NDArray[np.bool_], keeps_rock: bool = False) -> Nodes:
        return self.usable.nodes_in(*_blocks.placed(box, mask), keeps_rock)

    def cells_of(self, nodes: Nodes) -> NDArray[np.int64]:
        return _blocks.own_cells(self.usable.cells_of(nodes), self.shape)

    # Edits.

    def copy(self, splits_given: bool) -> Layers:
        """Layers that are one object stay so, unless `splits_given` parts `open` from `given`."""
        other = object.__new__(Layers)
        vars(other).update(vars(self))
        other.given = other.open = self.given.copy()
        if splits_given or self.open is not self.given:
            other.open = self.open.copy()
        other.usable = other.open if self.usable is self.open else self.usable.copy()
        return other

    def begin_edit(self, nodes: Nodes, given: Flags, is_open: Flags) -> tuple[Nodes, Flags]:
        """Change the layers before `usable` or, on Ctrl-C or a want of memory, none.

        Return the changes to `usable`. The core's terrain must make those, to keep track of them.
        """
        vars(self).pop("usable_count", None)
        if self.given is self.usable:
            return nodes, is_open
        was_given, was_open = self.given.open_at(nodes), self.open.open_at(nodes)
        try:
            self.given.edit(nodes, given)
            if self.open is self.usable:
                return nodes, is_open
            self.open.edit(nodes, is_open)
            return self._changes_around(nodes[was_open != is_open])
        except BaseException:
            self.given.edit(nodes, was_given.view(np.uint8))
            self.open.edit(nodes, was_open.view(np.uint8))
            raise

    def begin_opening(self, open_faces: faces.Faces) -> tuple[Nodes, Flags]:
        """Take down these walls, and return the changes to `usable` as `begin_edit` does."""
        vars(self).pop("usable_count", None)
        self.open_faces = open_faces
        depths = {face: self._margins[face[0]] for face in open_faces}
        return self._changes_in(
            [faces.cells_by(face, self.shape, depth) for face, depth in depths.items() if depth]
        )

    def _changes_around(self, nodes: Nodes) -> tuple[Nodes, Flags]:
        """Return the cells that become usable or cease to be, as these have opened or closed."""
        return self._changes_in(self._boxes_around(self.cells_of(nodes)))

    def _changes_in(self, parts: list[Box]) -> tuple[Nodes, Flags]:
        changed, states = [np.empty(0, np.uint32)], [np.empty(0, bool)]
        for box in parts:
            for tile, is_usable in self._usable_blocks(box):
                differs = is_usable != self.usable_cells(tile)
                changed.append(self.nodes_in(tile, differs, keeps_rock=True))
                states.append(is_usable[differs])
        return np.concatenate(changed), np.concatenate(states).view(np.uint8)

    def _boxes_around(self, cells: NDArray[np.int64]) -> list[Box]:
        """Cover all within the margins of these cells, with one box or a box each: the quicker."""
        if not len(cells):
            return []
        bounds = boxes.spanning(cells.min(axis=0).tolist(), cells.max(axis=0).tolist())
        each = _CELLS_PER_BOX + math.prod(4 * margin + 1 for margin in self._margins)
        if math.prod(boxes.extent(boxes.widened(bounds, self._margins, self.shape))) <= each * len(
            cells
        ):
            return self._widened(bounds)
        return [box for at in cells.tolist() for box in self._widened(boxes.spanning(at, at))]
