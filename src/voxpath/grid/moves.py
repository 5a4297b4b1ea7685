"""The rules of movement, as a caller gives them. core/grid/moves.h applies them."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from voxpath._messages import brief
from voxpath.grid.metric import Metric, Shear, Spacing, checked_shear, checked_spacing

Neighbours = int | Literal["any"]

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


@dataclass(frozen=True)
class Moves:
    neighbours: Neighbours
    cut_corners: bool
    spacing: Spacing
    shear: Shear = None

    @classmethod
    def checked(
        cls, neighbours: Any, cut_corners: Any, spacing: Any, axes: int = 3, shear: Any = None
    ) -> "Moves":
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
            checked_shear(shear, axes),
        )

    @cached_property
    def metric(self) -> Metric:
        return Metric(self.spacing, self.shear)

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
        return self.metric.in_core().move_lengths()

    @property
    def shortest(self) -> float:
        """The length of the shortest step. Under shear that may be a diagonal one."""
        return float(self.metric.lengths(self.deltas).min()) if self.shear else min(self.spacing)

    def geometric_length(self, cells: NDArray[np.int32]) -> float:
        """Return the length of the route through these cells, with every cost 1."""
        parts = (cells[at : at + _LEGS_AT_ONCE + 1] for at in range(0, len(cells), _LEGS_AT_ONCE))
        return math.fsum(math.fsum(self.metric.lengths(np.diff(part, axis=0))) for part in parts)

    @property
    def options(self) -> dict[str, Any]:
        """These rules as the arguments of `Grid`."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def for_radius(self, radius: float) -> "Moves":
        """Return the moves of a ball, which cuts no corners: it would overlap them."""
        return replace(self, cut_corners=False) if radius else self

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
