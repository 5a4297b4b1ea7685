"""The rules of movement, as a caller gives them. The core applies them."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from voxpath._messages import IN_WORDS, brief, option, worded
from voxpath.grid.boxes import Shape
from voxpath.grid.metric import Metric, Shear, Spacing, checked_shear, checked_spacing
from voxpath.grid.steps import Leaps, Links, checked_leaps, checked_links
from voxpath.grid.walking import Walk, checked_walk
from voxpath.grid.wrapping import Wrap, checked_wrap

Neighbours = int | Literal["any"]
CostRule = Literal["cross", "enter"]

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
    moves: Leaps | Walk | None = None  # in place of the steps to neighbours
    links: Links | None = None
    wrap: Wrap = ()
    size: Shape | None = None
    cost_rule: CostRule = "cross"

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

    def extended(
        self,
        shape: Shape,
        radius: float,
        moves: Any,
        links: Any,
        wrap: Any,
        size: Any,
        cost_rule: Any,
    ) -> "Moves":
        """Check and add the options that depend on the grid's shape, or on each other."""
        if not is_one_of(cost_rule, ("cross", "enter")):
            rule = option("cost_rule")
            raise ValueError(f"{rule} must be 'cross' or 'enter', not {brief(cost_rule)}")
        if cost_rule == "enter" and self.is_any_angle:
            raise self._enter_needs_neighbours()
        if radius and (moves is not None or size is not None):
            other = option("size") if moves is None else moves_option(moves)
            raise ValueError(f"give {other} or {option('radius')}, not both")
        if isinstance(moves, Walk):
            moves = checked_walk(moves, shape)
        elif moves is not None:
            moves = checked_leaps(moves, self.metric)
        return replace(
            self,
            moves=moves,
            links=checked_links(links, shape),
            wrap=checked_wrap(wrap, len(shape)),
            size=None if size is None else _checked_size(size, shape, moves),
            cost_rule=str(cost_rule),  # type: ignore[arg-type]
        )

    def at_any_angle(self) -> "Moves":
        """Return the rules for true lengths, where the caller named no neighbours."""
        if self.cost_rule == "enter" and not self.moves:
            raise self._enter_needs_neighbours()
        return self if self.moves else replace(self, neighbours="any")

    def _enter_needs_neighbours(self) -> ValueError:
        rule, counts = option("cost_rule", "enter", "'enter'"), _NEIGHBOURS[len(self.spacing)]
        wanted = option("neighbours", " or ".join(map(str, counts)))
        return ValueError(f"{rule} cannot charge for steps at any angle; give {wanted}")

    @property
    def named_steps(self) -> str:
        """The options that change what a step is, as the caller wrote them, or nothing."""
        names = [moves_option(self.moves)] * bool(self.moves)
        names += [option(name) for name in ("links", "wrap", "size") if getattr(self, name)]
        return " or ".join(names + [option("cost_rule")] * (self.cost_rule == "enter"))

    @property
    def needs_step_set(self) -> bool:
        """Whether the searches that know only of neighbours cannot serve."""
        return bool(self.moves or self.links or self.wrap or self.cost_rule == "enter")

    @cached_property
    def are_two_way(self) -> bool:
        """Whether every step has an opposite of the same length, costs aside."""
        if isinstance(self.moves, Walk):
            are_paired = self.moves.climb == self.moves.drop
        else:
            leaps = set(self.moves or ())
            are_paired = all((tuple(-by for by in way), length) in leaps for way, length in leaps)
        return are_paired and (not self.links or self.links.are_two_way)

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
        options = {field.name: getattr(self, field.name) for field in fields(self)}
        if self.moves:
            moves = self.moves if isinstance(self.moves, Walk) else dict(self.moves)
            options |= {"neighbours": None, "moves": moves}
        return options

    def for_radius(self, radius: float) -> "Moves":
        """Return the moves of a ball or a box, which cuts no corners: it would overlap them."""
        return replace(self, cut_corners=False) if radius or self.size else self

    @property
    def has_even_spacing(self) -> bool:
        return min(self.spacing) == max(self.spacing)

    def has_equal_steps(self, has_costs: bool) -> bool:
        is_plain = not (self.has_diagonals or has_costs or self.needs_step_set)
        return is_plain and self.has_even_spacing

    def simplest_that_join_alike(self) -> "Moves":
        """Return the moves that are quickest to search, and join the same cells as these."""
        # A step whose bounding box is open can be made through faces instead.
        return Moves.checked(
            self.adjacent if self.cut_corners else None, self.cut_corners, 1, len(self.spacing)
        )


def check_one_rule(neighbours: Any, moves: Any) -> None:
    if neighbours is not None and moves is not None:
        raise ValueError(f"give {moves_option(moves)} or {option('neighbours')}, not both")


def moves_option(moves: Any) -> str:
    """The command line has no other moves than a walker's."""
    return worded("--walk", "moves") if isinstance(moves, Walk) else "moves"


def _checked_size(size: Any, shape: Shape, moves: Leaps | Walk | None) -> Shape:
    """A walker's footprint may leave out the axis that points up, and is one cell high."""
    sides, axes = np.array(size, object).ravel().tolist(), len(shape)
    sides = sides * axes if np.ndim(np.array(size, object)) == 0 else sides
    if isinstance(moves, Walk) and len(sides) in (axes - 1, axes):
        if (
            np.ndim(np.array(size, object))
            and len(sides) == axes
            and not is_one_of(sides[moves.up], (1, moves.height))
        ):
            raise ValueError(
                f"{option('size')} is a walker's footprint; give it 1 along axis {moves.up}"
            )
        sides[moves.up : moves.up + (len(sides) == axes)] = [1]
    are_whole = all(isinstance(at, int | np.integer) and not isinstance(at, bool) for at in sides)
    if len(sides) != axes or not are_whole or min(sides) < 1:
        raise ValueError(
            f"{option('size')} must be {IN_WORDS[axes]} whole numbers from 1, or one for all, "
            f"not {brief(size)}"
        )
    if any(side > most for side, most in zip(sides, shape, strict=True)):
        raise ValueError(f"{option('size')} is {brief(size)}, which is larger than the grid")
    return tuple(map(int, sides))
