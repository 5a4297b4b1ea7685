"""Turns a grid's rules into the core's set of steps, and reads the legs of its routes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath import _core
from voxpath.grid import _blocks, boxes, walking
from voxpath.grid._layers import Layers
from voxpath.grid.boxes import Shape
from voxpath.grid.legs import LEG_TYPES
from voxpath.grid.moves import Moves
from voxpath.grid.steps import Step


def step_set_of(layers: Layers, moves: Moves) -> _core.StepSet:
    shape, lift = layers.shape, (0,) * (3 - len(layers.shape))
    steps = [
        (
            (*lift, *step.offset),
            step.length,
            [
                ([*lift, *boxes.corner(at)], _blocks.core_shape(boxes.extent(at)))
                for at in step.sweeps
            ],
        )
        for step in _steps_of(moves, shape)
        if _can_be_taken(step, shape, moves)
    ]
    starts = ends = np.empty(0, np.uint32)
    if links := moves.links:
        starts, ends = (
            layers.usable.nodes_of(_blocks.core_cells(cells), True)
            for cells in (links.starts, links.ends)
        )
    wraps = [axis in moves.wrap for axis in range(len(shape) - 3, len(shape))]
    lengths, is_on_entry = links.lengths if links else np.empty(0), moves.cost_rule == "enter"
    return _core.StepSet(layers.usable, steps, starts, ends, lengths, wraps, is_on_entry)


def _steps_of(moves: Moves, shape: Shape) -> Iterator[Step]:
    if isinstance(moves.moves, walking.Walk):
        yield from walking.steps_of(moves.moves, moves.size, moves.metric, shape)
    elif moves.moves:
        yield from (Step(*leap) for leap in moves.moves)
    else:
        for delta in moves.deltas[~moves.deltas[:, np.equal(shape, 1)].any(axis=1)]:
            needs_box = int(np.count_nonzero(delta)) > 1 and not moves.cut_corners
            box = boxes.spanning(np.minimum(delta, 0).tolist(), np.maximum(delta, 0).tolist())
            yield Step(
                tuple(delta.tolist()), float(moves.metric.lengths(delta)), (box,) * needs_box
            )


def _can_be_taken(step: Step, shape: Shape, moves: Moves) -> bool:
    return all(abs(by) < shape[axis] or axis in moves.wrap for axis, by in enumerate(step.offset))


def legs_in(core_bytes: NDArray[np.uint8] | None, axes: int) -> NDArray[Any]:
    """Return a route's `legs`."""
    return (np.empty(0, np.uint8) if core_bytes is None else core_bytes).view(LEG_TYPES[axes])
