"""The rules of movement, as a caller gives them. core/moves.h applies them."""

import itertools
import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from voxpath import _core

Neighbours = int | Literal["any"]
Spacing = tuple[float, float, float]

# Move 9 * (a + 1) + 3 * (b + 1) + (c + 1) changes a cell's indices by (a, b, c).
DELTAS = np.array(list(itertools.product((-1, 0, 1), repeat=3)))
STAY = 13


def checked_spacing(spacing: Any) -> Spacing:
    try:
        a, b, c = np.asarray(spacing, dtype=float).tolist()
        if all(0 < side < math.inf for side in (a, b, c)):
            return a, b, c
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"spacing must be three finite numbers above 0, not {spacing!r}")


@dataclass(frozen=True)
class Moves:
    neighbours: Neighbours
    cut_corners: bool
    spacing: Spacing

    @classmethod
    def checked(cls, neighbours: Any, cut_corners: Any, spacing: Any) -> "Moves":
        if neighbours not in (6, 18, 26, "any"):
            raise ValueError(f"neighbours must be 6, 18, 26 or 'any', not {neighbours!r}")
        if cut_corners not in (False, True):
            raise ValueError(f"cut_corners must be True or False, not {cut_corners!r}")
        return cls(
            "any" if neighbours == "any" else int(neighbours),
            bool(cut_corners),
            checked_spacing(spacing),
        )

    @property
    def is_any_angle(self) -> bool:
        return self.neighbours == "any"

    @property
    def adjacent(self) -> int:
        """How many of the cells that touch a cell are one step from it."""
        return 26 if self.neighbours == "any" else self.neighbours

    @property
    def deltas(self) -> NDArray[np.int64]:
        """How each step to a neighbour changes the indices."""
        axes_changed, most = np.count_nonzero(DELTAS, axis=1), {6: 1, 18: 2, 26: 3}[self.adjacent]
        return np.asarray(DELTAS[(axes_changed > 0) & (axes_changed <= most)])

    @property
    def lengths(self) -> list[float]:
        """The geometric length of each of the 27 moves."""
        return _core.geometric_lengths(self.spacing)

    def geometric_length(self, cells: NDArray[np.int32]) -> float:
        """Return the length of the route through these cells, with every cost 1."""
        legs = np.diff(cells, axis=0) * self.spacing
        return math.fsum(np.sqrt(np.square(legs, out=legs).sum(axis=1)))

    @property
    def has_even_spacing(self) -> bool:
        return min(self.spacing) == max(self.spacing)

    def has_equal_steps(self, has_costs: bool) -> bool:
        return self.neighbours == 6 and self.has_even_spacing and not has_costs

    def simplest_that_join_alike(self) -> "Moves":
        """Return the moves that are quickest to search, and join the same cells as these."""
        # A step whose bounding box is open can be made through faces instead.
        return Moves(self.adjacent if self.cut_corners else 6, self.cut_corners, (1.0, 1.0, 1.0))
