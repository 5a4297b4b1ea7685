"""The rules of movement: which steps exist, and how long each is."""

import itertools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Cell = tuple[int, int, int]
Spacing = tuple[float, float, float]

# Move 9 * (a + 1) + 3 * (b + 1) + (c + 1) changes a cell's indices by (a, b, c).
DELTAS = np.array(list(itertools.product((-1, 0, 1), repeat=3)))
STAY = 13
AXES_CHANGED = np.count_nonzero(DELTAS, axis=1)
FACE_MOVES: tuple[int, ...] = tuple(np.flatnonzero(AXES_CHANGED == 1).tolist())


def move_set(chosen: NDArray[np.bool_]) -> int:
    """Return a set of moves as an integer, with bit m for move m."""
    return sum(1 << int(move) for move in np.flatnonzero(chosen))


@dataclass(frozen=True)
class Moves:
    neighbours: int
    cut_corners: bool
    spacing: Spacing

    @classmethod
    def checked(cls, neighbours: Any, cut_corners: Any, spacing: Any) -> "Moves":
        if neighbours not in (6, 18, 26):
            raise ValueError(f"neighbours must be 6, 18 or 26, not {neighbours!r}")
        if cut_corners not in (False, True):
            raise ValueError(f"cut_corners must be True or False, not {cut_corners!r}")
        try:
            a, b, c = np.asarray(spacing, dtype=float).tolist()
            valid = all(0 < side < math.inf for side in (a, b, c))
        except (TypeError, ValueError):
            valid = False
        if not valid:
            raise ValueError(f"spacing must be three finite numbers above 0, not {spacing!r}")
        return cls(int(neighbours), bool(cut_corners), (a, b, c))

    @property
    def exist(self) -> NDArray[np.bool_]:
        """Which of the 27 moves are steps."""
        most = {6: 1, 18: 2, 26: 3}[self.neighbours]
        return np.isin(AXES_CHANGED, range(1, most + 1))

    @property
    def lengths(self) -> NDArray[np.float64]:
        return np.array([math.hypot(*step) for step in (DELTAS * self.spacing).tolist()])

    @property
    def even(self) -> bool:
        return min(self.spacing) == max(self.spacing)

    def joins_only(self) -> "Moves":
        """Return the simplest moves that join the same cells."""
        # A step whose bounding box is open can be made through faces instead.
        return Moves(self.neighbours if self.cut_corners else 6, self.cut_corners, (1.0, 1.0, 1.0))

    def counts_steps(self, has_costs: bool) -> bool:
        """Whether every step is as long as every other."""
        return self.neighbours == 6 and self.even and not has_costs
