"""The rules of movement, as a caller gives them. core/grid/moves.h applies them."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from voxpath import _core
from voxpath._messages import IN_WORDS, brief

Neighbours = int | Literal["any"]
Spacing = tuple[float, ...]

# Move 9 * (a + 1) + 3 * (b + 1) + (c + 1) changes a cell's indices by (a, b, c).
DELTAS = np.array(list(itertools.product((-1, 0, 1), repeat=3)))
STAY = 13

_LEGS_AT_ONCE = 1 << 14  # not all, since a maze's route may fill much of the grid
_NEIGHBOURS = {2: (4, 8), 3: (6, 18, 26)}
# The most axes that one step may change.
_AXES_CHANGED = {4: 1, 8: 2, 6: 1, 18: 2, 26: 3}


def is_one_of(given: Any, choices: Iterable[Any]) -> bool:
    """Like `in`, which for an array would raise NumPy's error."""
    return getattr(given, "ndim", 0) == 0 and any(given == choice for choice in choices)


def checked_flag(given: Any, name: str) -> bool:
    if not is_one_of(given, (False, True)):
        raise ValueError(f"{name} must be True or False, not {brief(given)}")
    return bool(given)


def checked_spacing(spacing: Any, axes: int = 3) -> Spacing:
    try:
        given = np.asarray(spacing, dtype=float)
        sides = given.tolist() if given.ndim else [float(given)] * axes
        if len(sides) == axes and all(0 < side < math.inf for side in sides):
            return tuple(sides)
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(
        f"spacing must be {IN_WORDS[axes]} finite numbers above 0, or one for all, "
        f"not {brief(spacing)}"
    )


@dataclass(frozen=True)
class Moves:
    neighbours: Neighbours
    cut_corners: bool
    spacing: Spacing

    @classmethod
    def checked(cls, neighbours: Any, cut_corners: Any, spacing: Any, axes: int = 3) -> "Moves":
        counts = _NEIGHBOURS[axes]
        neighbours = counts[0] if neighbours is None else neighbours
        if not is_one_of(neighbours, (*counts, "any")):
            raise ValueError(
                f"neighbours must be {', '.join(map(str, counts))} or 'any', "
                f"not {brief(neighbours)}"
                + (f", as the grid is {axes}D" if is_one_of(neighbours, _AXES_CHANGED) else "")
            )
        return cls(
            "any" if neighbours == "any" else int(neighbours),
            checked_flag(cut_corners, "cut_corners"),
            checked_spacing(spacing, axes),
        )

    def in_3d(self) -> "Moves":
        """Return the same rules, for a 2D grid as the one level of a 3D one."""
        if len(self.spacing) == 3:
            return self
        neighbours: Neighbours = "any" if self.is_any_angle else 26 if self.has_diagonals else 6
        # No step crosses levels. With this spacing they are neither the shortest nor the longest.
        return Moves(neighbours, self.cut_corners, (min(self.spacing), *self.spacing))

    @property
    def is_any_angle(self) -> bool:
        return self.neighbours == "any"

    @property
    def adjacent(self) -> int:
        """How many of the cells that touch a cell are one step from it."""
        return _NEIGHBOURS[len(self.spacing)][-1] if self.neighbours == "any" else self.neighbours

    @property
    def has_diagonals(self) -> bool:
        return _AXES_CHANGED[self.adjacent] > 1

    @property
    def deltas(self) -> NDArray[np.int64]:
        """How each step to a neighbour changes the indices."""
        deltas = DELTAS if len(self.spacing) == 3 else DELTAS[9:18, 1:]
        axes_changed = np.count_nonzero(deltas, axis=1)
        return np.asarray(
            deltas[(axes_changed > 0) & (axes_changed <= _AXES_CHANGED[self.adjacent])]
        )

    @property
    def lengths(self) -> list[float]:
        """The geometric length of each of the 27 moves."""
        return _core.geometric_lengths(self.in_3d().spacing)

    def geometric_length(self, cells: NDArray[np.int32]) -> float:
        """Return the length of the route through these cells, with every cost 1."""
        lengths = []
        for first in range(0, len(cells), _LEGS_AT_ONCE):
            legs = np.diff(cells[first : first + _LEGS_AT_ONCE + 1], axis=0) * self.spacing
            lengths.append(math.fsum(np.sqrt(np.square(legs, out=legs).sum(axis=1))))
        return math.fsum(lengths)

    @property
    def has_even_spacing(self) -> bool:
        return min(self.spacing) == max(self.spacing)

    def has_equal_steps(self, has_costs: bool) -> bool:
        return not self.has_diagonals and self.has_even_spacing and not has_costs

    def simplest_that_join_alike(self) -> "Moves":
        """Return the moves that are quickest to search, and join the same cells as these."""
        # A step whose bounding box is open can be made through faces instead.
        return Moves.checked(
            self.adjacent if self.cut_corners else None, self.cut_corners, 1, len(self.spacing)
        )
