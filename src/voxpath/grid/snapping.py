"""Moves an end, or an agent, to a usable cell without passing through rock."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath._messages import IN_WORDS, brief
from voxpath.grid import _blocks, boxes, faces
from voxpath.grid._engine import Engine
from voxpath.grid._nearest import nearest_cell as nearest_cell
from voxpath.grid._nodes import plain_node
from voxpath.grid.boxes import Box, Cell, CellsIn, Shape
from voxpath.grid.metric import Metric
from voxpath.grid.moves import Moves
from voxpath.grid.wrapping import Unrolled, Wrap

_ROUNDING = 1e-6  # so that a cell which lies exactly at the snap's length is within it


@dataclass(frozen=True)
class Ground:
    """A grid's open and usable cells, read a box at a time, so that they may lie on disk."""

    shape: Shape
    metric: Metric
    open_in: CellsIn
    usable_in: CellsIn
    farthest: float = math.inf  # no search need go farther, which spares reading all of a volume
    wrap: Wrap = ()

    def nearest_usable(self, point: NDArray[np.float64], snap: float = math.inf) -> Cell | None:
        """Return the nearest usable cell by way of open ones. From rock, go to those first.

        A cell that is within `snap` in a straight line, but not by the way round, counts as none.
        """
        if self.wrap:
            flat = Unrolled(self.shape, self.wrap)
            cells = flat.reading(self.open_in), flat.reading(self.usable_in)
            ground = Ground(flat.shape, self.metric, *cells, self.farthest)
            point = np.where(flat.origin, point % self.shape, point) + flat.origin
            cell = ground.nearest_usable(point, snap)
            return cell and tuple(flat.rolled_up(cell).tolist())
        first = self._open_cell_at(point)
        if first is None or self.usable_in(boxes.spanning(first, first)).all():
            return first
        is_in_first = bool((np.abs(first - point) <= 0.5).all())
        found = self._way_out(first, point if is_in_first else np.array(first, float))
        if found is None:
            return None
        cell, detour = found
        straight = self.metric.lengths(cell - point)
        return None if straight <= snap * (1 + _ROUNDING) < straight + detour else cell

    def _open_cell_at(self, point: NDArray[np.float64]) -> Cell | None:
        """Return the open cell whose centre is nearest, unless rock parts it from the point."""
        nearest = nearest_cell(self.open_in, self.shape, self.metric, point, self.farthest)
        own = tuple(math.floor(at + 0.5) for at in point.tolist())
        is_inside = all(0 <= at < side for at, side in zip(own, self.shape, strict=True))
        if nearest is None or not is_inside or not self.open_in(boxes.spanning(own, own)).all():
            return nearest
        # They differ only on a face between cells, and under shear.
        between = boxes.spanning(
            np.minimum(own, nearest).tolist(), np.maximum(own, nearest).tolist()
        )
        return nearest if self.open_in(between).all() else own

    def _way_out(self, first: Cell, point: NDArray[np.float64]) -> tuple[Cell, float] | None:
        """Return the usable cell whose distance from the point, plus its detour, is least."""
        nearest = nearest_cell(self.usable_in, self.shape, self.metric, point, self.farthest)
        if nearest is None:
            return None
        metric, off_centre = self.metric, float(self.metric.lengths(first - point))
        moves = Moves("any", False, metric.spacing, metric.shear)
        reach = float(metric.lengths(nearest - point)) + off_centre
        while True:
            box = boxes.around(np.array(first), reach / metric.heights, self.shape)
            corner = np.array(boxes.corner(box))
            engine, start = Engine(self.open_in(box), moves, None), (first - corner)[None]
            if engine.sees(start, (nearest - corner)[None]).all():
                return nearest, 0.0
            flood = engine.exact_flood(engine.nodes(start, "start"), needs_predecessors=False)
            is_reached = flood.distances < np.inf
            if len(cells := np.argwhere(is_reached & self.usable_in(box))):
                detours = flood.distances[tuple(cells.T)] - metric.lengths(cells - start)
                detours[engine.sees(*np.broadcast_arrays(start, cells))] = 0
                lengths = metric.lengths(cells + corner - point) + detours
                best = lengths.argmin()
                if lengths[best] + off_centre <= reach or box == boxes.whole(self.shape):
                    return tuple((cells[best] + corner).tolist()), float(detours[best])
            elif reach > self.farthest or not _leaves(is_reached, box, self.shape):
                return None
            reach *= 2


def _leaves(is_reached: NDArray[np.bool_], box: Box, shape: Shape) -> bool:
    """Tell whether a flood of a box could go on beyond it."""
    inner = faces.open_faces_of(box, shape)
    return any(is_reached[faces.cells_by(face, is_reached.shape)].any() for face in inner)


def nearest_in(engine: Engine, given: Any, snap: float = math.inf) -> Cell | None:
    """Return the usable cell for a point that a caller gave."""
    layers = engine.layers
    try:
        point = np.asarray(given, float)
    except (TypeError, ValueError, OverflowError):
        point = np.empty(0)
    if point.shape != (len(layers.shape),) or not (np.abs(point) < 1e15).all():
        count = IN_WORDS[len(layers.shape)]
        raise ValueError(
            f"point must be {count} finite numbers, in index units, not {brief(given)}"
        )
    rounded = tuple(map(round, point.tolist()))
    if list(rounded) == point.tolist() and plain_node(layers, rounded):
        return rounded  # the point is the centre of a usable cell
    ground = Ground(
        layers.shape, layers.metric, layers.open_cells, layers.usable_cells, wrap=layers.wrap
    )
    return ground.nearest_usable(point, snap)


def steps_towards(
    engine: Engine, cells: NDArray[np.int64], targets_in: CellsIn
) -> NDArray[np.int64]:
    """Return each open cell's first step on the shortest way through open cells to any target.

    A cell with no such way stays. The search covers only boxes round the cells, which double.
    """
    layers, flat = engine.layers, Unrolled(engine.shape, engine.moves.wrap)
    open_in, targets_in = flat.reading(layers.open_cells), flat.reading(targets_in)
    shape, cells = flat.shape, cells + flat.origin
    moves = Moves(engine.moves.adjacent, False, engine.moves.spacing, engine.moves.shear)
    following, waiting = cells.copy(), np.arange(len(cells))
    reach = 2 * max(layers.radius, *moves.spacing)
    while len(waiting):
        for rows, box in boxes.around_groups(cells[waiting], reach / moves.metric.heights, shape):
            reach = math.inf if box == boxes.whole(shape) else reach
            group, corner = waiting[rows], boxes.corner(box)
            if not (is_target := targets_in(box)).any():
                continue
            part, inside = Engine(open_in(box), moves, None), cells[group] - corner
            targets = part.nodes(is_target, "target")
            if part.joins(part.nodes(inside, "cell"), targets):
                found = part.exact_flood(targets, limit=reach).predecessors
                assert found
                before = found.cells_before(_blocks.core_cells(inside))
                following[group] = _blocks.own_cells(before, shape) + corner
        has_stayed = (following[waiting] == cells[waiting]).all(axis=1)
        waiting, reach = waiting[has_stayed & (reach < math.inf)], 2 * reach
    return flat.rolled_up(following)
