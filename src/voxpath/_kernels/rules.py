"""A grid's rules of movement as the tables that `best_first` reads."""

import math
from typing import NamedTuple

import numpy as np

from voxpath._kernels.jit import Array
from voxpath._kernels.lattice import Lattice
from voxpath.moves import DELTAS, STAY, Moves, move_set


class Costs(NamedTuple):
    """Costs by cell number. One array at most has entries, so one compiled loop serves all."""

    narrow: Array = np.empty(0, np.float32)
    wide: Array = np.empty(0, np.float64)
    least: float = 1.0

    @property
    def given(self) -> bool:
        return bool(len(self.narrow) or len(self.wide))


class Rules(NamedTuple):
    offsets: Array  # by move
    lengths: Array  # by move: true lengths, in which a finished route is measured
    steps: Array  # by move: the lengths that the search adds up
    onward: Array  # by the move that led to a cell amid open ones: the moves worth trying
    spans: Array  # by move: the distance that it covers in open space
    allowed: int
    needs_box: bool  # whether a diagonal step needs its whole bounding box open
    prunes: bool
    pairs_axes: bool  # whether the tighter bound for 18 even neighbours holds
    guided: bool
    costs: Costs
    weight: float  # a step's two costs, added, times this is its factor
    buckets_per_unit: float
    limit: float


def for_field(lattice: Lattice, moves: Moves, costs: Costs, limit: float, unit: float) -> Rules:
    """Dijkstra's search. No step stays within a bucket, so order inside one does not matter."""
    shortest = min(moves.spacing) / unit * costs.least
    steps = moves.lengths / unit
    return _rules(lattice, moves, costs, steps, 0.5, 1 / shortest, limit / unit, guided=False)


def for_routes(lattice: Lattice, moves: Moves, costs: Costs) -> Rules:
    """A*, in units of the shortest and cheapest step.

    Steps are rounded to multiples of a tiny power of two, so their sums are exact and equal
    routes tie. Otherwise rounding would send the search through every one of them.
    """
    steps = moves.lengths / min(moves.spacing)
    if moves.counts_steps(costs.given):
        fineness = 1.0
    else:
        farthest = 2 * sum(lattice.shape) * float(steps.max())
        fineness = 2.0 ** max(52 - math.ceil(math.log2(farthest)), 34)
        steps = np.round(steps * fineness) / fineness
    return _rules(lattice, moves, costs, steps, 0.5 / costs.least, fineness, math.inf, guided=True)


# After a move in open space, some shortest route goes on only with that move or a part of it.
_PARTS = np.array([move_set(((move == DELTAS) | (DELTAS == 0)).all(axis=1)) for move in DELTAS])
_PARTS[STAY] = -1


def _rules(
    lattice: Lattice,
    moves: Moves,
    costs: Costs,
    steps: Array,
    weight: float,
    buckets_per_unit: float,
    limit: float,
    guided: bool,
) -> Rules:
    has_steps = np.array(lattice.shape) > 1
    face_steps = steps[[STAY + 9, STAY + 3, STAY + 1]]
    # With more uneven spacing, a detour's excess could be lost in rounding.
    near_even = max(moves.spacing) <= 100 * min(moves.spacing)
    return Rules(
        offsets=DELTAS @ (has_steps * (lattice.level, lattice.row, 1)),
        lengths=moves.lengths,
        steps=steps,
        onward=_PARTS,
        spans=abs(DELTAS) @ face_steps if moves.neighbours == 6 else steps,
        allowed=move_set(moves.exist & ~DELTAS[:, ~has_steps].any(axis=1)),
        needs_box=moves.neighbours > 6 and not moves.cut_corners,
        prunes=moves.neighbours == 26 and near_even and not costs.given,
        pairs_axes=moves.neighbours == 18 and moves.even,
        guided=guided,
        costs=costs,
        weight=weight,
        buckets_per_unit=buckets_per_unit,
        limit=limit,
    )
