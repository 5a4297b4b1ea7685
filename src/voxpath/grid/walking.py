"""A walker: where it stands, and the steps that it takes."""

import itertools
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxpath._messages import brief
from voxpath.grid import boxes
from voxpath.grid.boxes import Box, Cell, Shape
from voxpath.grid.metric import Metric
from voxpath.grid.steps import MOST_MOVES, Step


class _Default(int):
    """A number that the caller did not give."""


@dataclass(frozen=True, eq=False)
class Walk:
    """Movement on foot, for a grid's `moves`. All its numbers count cells.

    A walker fits in a cell if that and the `height - 1` cells above it are open. It stands where it
    fits and has rock below, or is on a ladder; `ladders` is a mask, which serves for water too. It
    steps to one of the four next columns, at most `climb` higher or `drop` lower, or straight up or
    down by one cell. Going up it rises first, and going down it crosses first. `diagonal` adds
    level diagonal steps. `up` is the axis whose index rises upwards; `load` takes it from the file.

    >>> import numpy as np
    >>> from voxpath import Grid
    >>> air = np.arange(7)[:, None, None] >= np.array([[4, 1, 1]])
    >>> grid = Grid(air, moves=Walk(2, 1, 3))
    >>> grid.route((4, 0, 0), (1, 0, 2)).steps, grid.route((1, 0, 2), (4, 0, 0))
    (2, None)
    """

    __module__ = "voxpath"

    height: int = 2
    climb: int = 1
    drop: int = 3
    _: KW_ONLY
    up: int = _Default(0)
    diagonal: bool = False
    ladders: ArrayLike | None = field(default=None, repr=False)
    # How the index changes on going up. In a picture, whose first row is its top, it falls.
    rise: int = 1

    def __post_init__(self) -> None:
        for name, least in (("height", 1), ("climb", 0), ("drop", 0), ("up", 0)):
            value = getattr(self, name)
            if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
                raise ValueError(
                    f"a walker's {name} must be a whole number, {least} or more, not {brief(value)}"
                )
        if not isinstance(self.diagonal, bool | np.bool_):
            raise ValueError(f"diagonal must be True or False, not {brief(self.diagonal)}")
        if not isinstance(self.rise, int) or abs(self.rise) != 1:
            raise ValueError(f"rise must be 1 or -1, not {brief(self.rise)}")

    @property
    def is_up_named(self) -> bool:
        return not isinstance(self.up, _Default)


def checked_walk(walk: Walk, shape: Shape) -> Walk:
    """Return the walker in this grid, with its own copy of any ladders."""
    if walk.up >= len(shape):
        raise ValueError(f"a walker's up is axis {walk.up}, but the grid is {len(shape)}D")
    columns, levels = 2 * (len(shape) - 1), sum(map(abs, _rises(walk, shape))) + 1
    if columns * levels > MOST_MOVES:
        raise ValueError(
            f"a walker's climb and drop make more moves than the limit of {MOST_MOVES:,}"
        )
    if walk.ladders is None:
        return walk
    ladders = np.array(np.ma.filled(walk.ladders, False))
    if ladders.dtype != bool or ladders.shape != shape:
        raise ValueError(
            f"ladders must be a bool array of the grid's shape {shape}, "
            f"not {ladders.dtype} of shape {ladders.shape}"
        )
    ladders.flags.writeable = False
    return replace(walk, ladders=ladders)


def _rises(walk: Walk, shape: Shape) -> tuple[int, int]:
    """Return the least and the most that a step rises. None need be higher than the grid."""
    return -min(int(walk.drop), shape[walk.up]), min(int(walk.climb), shape[walk.up])


def filled_by(walk: Walk, footprint: Shape | None, shape: Shape) -> Box:
    """Return the cells that a walker fills, counted from its own."""
    return _column(walk, footprint or (1,) * len(shape), 0, _height(walk, shape))


def _height(walk: Walk, shape: Shape) -> int:
    return min(int(walk.height), shape[walk.up] + 1)  # any taller fits nowhere, like this


def _column(walk: Walk, footprint: Shape, first: int, end: int, at: Cell | None = None) -> Box:
    """Return a footprint's cells from one level up to another, moved sideways by `at`."""
    box = list(boxes.box_at(at or [0] * len(footprint), footprint))
    box[walk.up] = slice(first, end) if walk.rise > 0 else slice(1 - end, 1 - first)
    return tuple(box)


def floor_of(walk: Walk, footprint: Shape | None, shape: Shape, level: int = -1) -> Box:
    """Return the cells under a walker's feet, or those of its footprint at another level."""
    return _column(walk, footprint or (1,) * len(shape), level, level + 1)


def steps_of(walk: Walk, footprint: Shape | None, metric: Metric, shape: Shape) -> Iterator[Step]:
    """A walker fits at both ends of a step, so each sweeps only what lies between those."""
    axes, height = len(shape), _height(walk, shape)
    footprint, unit = footprint or (1,) * axes, np.eye(axes, dtype=int)
    upward = unit[walk.up] * walk.rise
    sideways = [(unit[axis], -unit[axis]) for axis in range(axes) if axis != walk.up]

    def step(offset: NDArray[Any], *sweeps: Box) -> Step:
        return Step(tuple(offset.tolist()), float(metric.lengths(offset)), sweeps)

    lowest, highest = _rises(walk, shape)
    for way in itertools.chain(*sideways):
        yield step(way)
        for rise in range(1, highest + 1):
            yield step(way + rise * upward, _column(walk, footprint, height, height + rise))
        for rise in range(lowest, 0):
            overhead = _column(walk, footprint, height + rise, height, tuple(way.tolist()))
            yield step(way + rise * upward, overhead)
    if walk.ladders is not None:  # elsewhere it never stands in two cells, one above the other
        yield from (step(upward), step(-upward))
    if walk.diagonal and axes == 3:
        for ways in itertools.product(*sideways):
            beside = (_column(walk, footprint, 0, height, tuple(way.tolist())) for way in ways)
            yield step(ways[0] + ways[1], *beside)
