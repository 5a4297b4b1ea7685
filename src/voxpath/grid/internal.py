"""What voxpath's other packages may ask of a Grid or a Field, beyond the public methods."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath import _core
from voxpath.grid import _blocks, boxes, checks
from voxpath.grid._field import Field
from voxpath.grid._grid import Grid
from voxpath.grid.boxes import Box
from voxpath.grid.selection import Cells

_LAST_EXACT_FLOAT32 = 2**24  # of the whole numbers
_CACHED_CELLS = 1 << 15  # a block of float64 that stays in the cache


def open_cells(grid: Grid, cells: Cells, role: str) -> NDArray[np.int64]:
    """Return the usable cells that a caller names, a row for each."""
    engine = grid._engine
    return engine.layers.cells_of(engine.nodes(cells, role))


def count_reachable(grid: Grid, start: Cells) -> int:
    engine = grid._engine
    return engine.count_joined(engine.nodes(start, "start"))


def would_join_by_cutting_corners(grid: Grid, start: Cells, goal: Cells) -> bool:
    """For ends that have no route, tell whether only the rule for corners keeps them apart."""
    engine = grid._engine
    if not engine.moves.has_diagonals or grid.cut_corners:
        return False
    ends = engine.nodes(start, "start"), engine.nodes(goal, "goal")
    return engine.joins(*ends, cutting_corners=True)


def has_costs(of: Grid | Field) -> bool:
    return (of._engine if isinstance(of, Grid) else of._routes.engine).cost_type is not None


def marks_and_open_cells(field: Field, box: Box) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """Return, for each cell of a box, 1 + the move that led to it or 0, and whether it is open."""
    return _marks(field._routes.trail, box), field._routes.engine.layers.open_cells(box)


def is_usable(field: Field, box: Box) -> NDArray[np.bool_]:
    return field._routes.engine.layers.usable_cells(box)


def radius_of(field: Field) -> float:
    return field._routes.engine.layers.radius


def is_any_angle(field: Field) -> bool:
    return field._routes.engine.moves.is_any_angle


def anchors(field: Field, box: Box) -> NDArray[np.int32]:
    """Return, for each cell of a box, the indices of the waypoint before it, or -1."""
    found = np.empty((*boxes.extent(box), 3), np.int32)
    field._routes.trail.get_parents(*_blocks.placed(box, found))
    return _blocks.own_cells(found, field._routes.engine.shape)


def _marks(trail: _core.PredecessorMap, box: Box) -> NDArray[np.uint8]:
    marks = np.empty(boxes.extent(box), np.uint8)
    trail.get_parent_moves(*_blocks.placed(box, marks))
    return marks


@dataclass(frozen=True)
class PartialField:
    """A flood of one part of a larger volume. Distances are in units, and as exact as float64."""

    beyond_base: NDArray[Any]  # each cell's distance, less `base`
    base: float  # the least head start, taken off so that float32 stays exact
    shortest_step: float
    _trail: _core.PredecessorMap | None

    def distances(self, beyond_base: NDArray[Any]) -> NDArray[np.float64]:
        """Turn any part of `beyond_base` into distances."""
        return np.asarray(np.add(beyond_base, self.base, dtype=np.float64))

    def lengths(self, box: Box, unit: float) -> NDArray[np.float32]:
        """Return the distances in a box as a field holds them: times the unit, and in float32."""
        part = self.beyond_base[box]
        if part.dtype == np.float32 and unit == 1 and self.base <= _LAST_EXACT_FLOAT32:
            return np.asarray(part + np.float32(self.base))  # rounded once, as it is below
        lengths = np.empty(part.shape, np.float32)
        for block in boxes.blocks(part.shape, _CACHED_CELLS):
            distances = self.distances(part[block])
            distances *= unit
            lengths[block] = checks.as_float32(distances)
        return lengths

    def marks(self, box: Box) -> NDArray[np.uint8]:
        """Return, for each cell of a box, 1 + the move that led to it, or 0."""
        assert self._trail, "the flood was not asked for marks"
        return _marks(self._trail, box)


def continue_flood(
    grid: Grid,
    known: Iterable[tuple[Sequence[int], NDArray[Any]]],
    unit: float,
    limit: float,
    keeps_routes: bool,
    needs_marks: bool,
) -> PartialField:
    """Flood on from distances that are known already, given as blocks with their corners.

    Where steps are equal, `unit` must be their length. With `keeps_routes`, distances rise along
    every step, so that the routes of neighbouring parts cannot lead round in a circle.
    """
    engine, nodes, distances = grid._engine, [np.empty(0, np.uint32)], [np.empty(0)]
    for corner, block in known:
        box = boxes.box_at(corner, block.shape)
        is_source = (block < np.inf) & engine.layers.usable_cells(box)
        nodes.append(engine.layers.nodes_in(box, is_source))
        distances.append(block[is_source])
    initial_distances = np.concatenate(distances)
    # Breadth-first search counts in float32, which is exact only for small numbers.
    base = (
        float(initial_distances.min()) if engine.has_equal_steps and len(initial_distances) else 0.0
    )
    flood = engine.exact_flood(
        np.concatenate(nodes),
        initial_distances=initial_distances - base,
        unit=unit,
        limit=limit - base * unit,
        always_rises=keeps_routes,
        needs_predecessors=needs_marks,
    )
    return PartialField(flood.distances, base, engine.shortest_step / unit, flood.trail)
