"""Smaller inputs that may fail as a larger one does. Each is strictly valid."""

import itertools
import math
from collections.abc import Callable, Iterator
from functools import partial

from voxpath.contest.dungeons import from_cells
from voxpath.judge import Dungeon

Dungeons = list[Dungeon]
_READABLE_CELLS = 200  # in anything larger, clearing rock costs many runs and helps nobody


def shrink(dungeons: Dungeons, fails: Callable[[Dungeons], bool]) -> Dungeons:
    """Take any simpler input that `fails`, until there is none.

    Bold cuts come first: a run that times out is dear, and one that passes is cheap.
    """
    while simpler := next(filter(fails, _simpler_inputs(dungeons)), None):
        dungeons = simpler
    return dungeons


def _simpler_inputs(dungeons: Dungeons) -> Iterator[Dungeons]:
    if len(dungeons) > 1:
        yield from ([dungeon] for dungeon in dungeons)
        for first, end in _spans(len(dungeons)):
            yield dungeons[:first] + dungeons[end:]
    for simplify in (_thinner, _barer):
        for at, dungeon in enumerate(dungeons):
            for simpler in simplify(dungeon):
                yield [*dungeons[:at], simpler, *dungeons[at + 1 :]]


def _spans(count: int) -> Iterator[tuple[int, int]]:
    """Yield stretches of `range(count)`: halves, then quarters, down to single items."""
    length = count
    while length > 1:
        length = (length + 1) // 2
        for first in range(0, count - length + 1, (length + 1) // 2):
            yield first, first + length


def _thinner(dungeon: Dungeon) -> Iterator[Dungeon]:
    """Yield the dungeon without some levels, rows or columns, the largest share first."""
    cuts = [(axis, *span) for axis, side in enumerate(dungeon.shape) for span in _spans(side)]
    cuts.sort(key=lambda cut: (cut[1] - cut[2]) / dungeon.shape[cut[0]])
    return filter(None, itertools.starmap(partial(_without, dungeon), cuts))


def _without(dungeon: Dungeon, axis: int, first: int, end: int) -> Dungeon | None:
    """Cut out a slab. An S or E in it moves to the nearest cell left, unless they collide."""
    side, stride = dungeon.shape[axis], math.prod(dungeon.shape[axis + 1 :])
    left = side - (end - first)
    cells = "".join(dungeon.rows).encode()
    kept = bytearray().join(
        cells[at : at + first * stride] + cells[at + end * stride : at + side * stride]
        for at in range(0, len(cells), side * stride)
    )
    for mark in b"SE":
        if mark not in kept:
            block, within = divmod(cells.index(mark), side * stride)
            nearer_first = within // stride - first < end - within // stride
            index = first - 1 if end == side or (first and nearer_first) else first
            kept[(block * left + index) * stride + within % stride] = mark
    if not all(mark in kept for mark in b"SE"):
        return None
    levels, height, width = (left if at == axis else old for at, old in enumerate(dungeon.shape))
    return from_cells((levels, height, width), kept)


def _barer(dungeon: Dungeon) -> Iterator[Dungeon]:
    """Yield the dungeon with less rock, so that the rock that stays is what matters."""
    cells = "".join(dungeon.rows).encode()
    if len(cells) <= _READABLE_CELLS:
        for first, end in [(0, len(cells)), *_spans(len(cells))]:
            if b"#" in (stretch := cells[first:end]):
                cleared = cells[:first] + stretch.replace(b"#", b".") + cells[end:]
                yield from_cells(dungeon.shape, cleared)
