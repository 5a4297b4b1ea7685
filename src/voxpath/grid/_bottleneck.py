"""How wide the widest way between two ends is."""

import bisect
from dataclasses import replace

import numpy as np

from voxpath.grid import boxes
from voxpath.grid._engine import Engine
from voxpath.grid._layers import Nodes

_BLOCK_CELLS = 1 << 18


def bottleneck(engine: Engine, starts: Nodes, goals: Nodes) -> float:
    """Find by bisection the greatest clearance whose cells still join the ends."""
    if not engine.joins(starts, goals):
        return 0.0
    room = engine.layers.clearance()
    at_starts, at_goals = (room[tuple(engine.layers.cells_of(ends).T)] for ends in (starts, goals))
    present = [np.unique(room[box]) for box in boxes.blocks(room.shape, _BLOCK_CELLS)]
    levels = np.unique(np.concatenate(present))
    levels = levels[(levels > 0) & (levels <= min(at_starts.max(), at_goals.max()))]
    moves = replace(engine.moves, neighbours=engine.moves.adjacent)

    def is_too_wide(level: np.float32) -> bool:
        narrowed = Engine(room >= level, moves, None)  # its nodes have the same numbers
        return not narrowed.joins(starts[at_starts >= level], goals[at_goals >= level])

    return float(levels[bisect.bisect_left(levels, True, 1, key=is_too_wide) - 1])
