"""Checks on the numbers that callers pass: costs, limits and axes. Each error names the culprit."""

import functools
import math
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath._messages import brief
from voxpath.grid import selection
from voxpath.grid.boxes import Shape
from voxpath.grid.moves import Moves

BEYOND_FLOAT32 = (
    "the distances do not fit a float32 field, from 1e-38 to 3e38; "
    "rescale the spacing or costs, and make walls rock"
)
_BEYOND_STEP_RANGE = "spacing, cost and their products must lie between 1e-100 and 1e100"


def checked_arrays(passable: Any, cost: Any) -> tuple[NDArray[np.bool_], NDArray[Any] | None]:
    """Return the passable cells, less any that either array masks, and the costs."""
    if passable is None and cost is None:
        raise ValueError("a Grid needs passable, cost or both")
    costs = None if cost is None else np.asarray(cost)
    cells = np.asarray(costs == costs if passable is None else passable)  # NaN is not finite
    if cells.ndim not in (2, 3) or cells.size == 0:
        name = "cost" if passable is None else "passable"
        raise ValueError(
            f"{name} must be a 3D array with cells, or a 2D one, not of shape {cells.shape}"
        )
    if cells.dtype != bool:
        raise ValueError(
            f"passable must be a bool array, not {cells.dtype}, since 1 means rock to some "
            "and pore to others: pass `a == 0` or `a > 0`"
        )
    if costs is not None and costs.shape != cells.shape:
        raise ValueError(f"cost has shape {costs.shape}, but passable has {cells.shape}")
    if getattr(passable, "dims", ()) and getattr(cost, "dims", passable.dims) != passable.dims:
        raise ValueError(
            f"cost has the dims {cost.dims}, but passable has {passable.dims}; "
            "voxpath.load matches them by name"
        )
    return selection.without_masked(selection.without_masked(cells, passable), cost), costs


def cost_type_for(given: np.dtype[Any]) -> np.dtype[Any]:
    """Return the type in which a grid keeps costs: float32 if that holds them exactly."""
    return np.dtype(np.float32 if np.can_cast(given, np.float32) else np.float64)


def as_float32(distances: NDArray[Any]) -> NDArray[np.float32]:
    """Narrow a field's distances. One that overflowed would pass for trapped."""
    try:
        with np.errstate(over="raise", under="raise"):
            return distances.astype(np.float32)
    except FloatingPointError:
        raise ValueError(BEYOND_FLOAT32) from None


def checked_limit(limit: Any, may_be_negative: bool = False) -> float:
    """Return the limit, widened so that rounding never drops a cell that lies exactly on it."""
    if limit is None:
        return math.inf
    try:
        if isinstance(limit, Real) and float(limit) >= 0:
            return float(limit) * (1 + 1e-11)
        if isinstance(limit, Real) and may_be_negative and float(limit) < 0:
            return float(limit)
    except OverflowError:
        raise ValueError("limit is too large for a float; leave it out") from None
    raise ValueError(f"limit must be a number, 0 or more, not {brief(limit)}")


def checked_initial(values: NDArray[Any], is_usable: NDArray[np.bool_]) -> NDArray[np.float64]:
    """The values of sources that are left out as rock do not matter."""
    if values.dtype.kind not in "iuf" or not np.isfinite(values[is_usable]).all():
        raise ValueError(f"initial must be a finite number for each source, not {brief(values)}")
    if (np.abs(values[is_usable].astype(float)) > float(np.finfo(np.float32).max)).any():
        raise ValueError("initial must fit a float32 field, up to 3e38")
    return values.astype(float)


def checked_axis(axis: Any, shape: Shape) -> int:
    is_number = isinstance(axis, int | np.integer) and not isinstance(axis, bool)
    if not is_number or not 0 <= axis < len(shape):
        choices = "0, 1 or 2" if len(shape) == 3 else "0 or 1, as the grid is 2D"
        raise ValueError(f"axis must be {choices}, not {brief(axis)}")
    if shape[axis] < 2:
        raise ValueError(f"tortuosity needs 2 cells or more along axis {axis}, and there is 1")
    return int(axis)


def open_under_costs(
    cost: NDArray[Any], passable: NDArray[np.bool_], moves: Moves, cell_at: Callable[[Any], Any]
) -> NDArray[np.bool_]:
    """Check the costs of the passable cells, and return those that stay open: inf is rock.

    If all stay open, the result is `passable` itself. `cell_at` turns an index of these arrays
    into the cell that an error names.
    """
    if cost.dtype.kind not in "iuf":
        raise ValueError(f"cost must hold real numbers, not {cost.dtype}")
    least, greatest = _cost_range(moves)
    low, high = (cost.item(),) * 2 if cost.size == 1 else (cost.min(), cost.max())
    if float(low) >= least and float(high) <= greatest:
        return passable
    if (faulty := passable & ~(cost > 0)).any():
        index = np.argwhere(faulty)[0]
        raise ValueError(
            f"the cost of open cell {selection.name(cell_at(index))} is "
            f"{cost[tuple(index)]}; it must be above 0, or inf for rock"
        )
    is_open = passable & (cost < math.inf)
    if (is_open & ((cost < np.float64(least)) | (cost > np.float64(greatest)))).any():
        raise ValueError(_BEYOND_STEP_RANGE)
    return passable if np.array_equal(is_open, passable) else is_open


def check_step_range(moves: Moves, has_costs: bool = False) -> None:
    """Refuse steps so unequal that sums or ratios of them would leave float64."""
    least, greatest = _cost_range(moves)
    if not has_costs and not least <= 1 <= greatest:
        raise ValueError(_BEYOND_STEP_RANGE)


@functools.lru_cache(maxsize=16)
def _cost_range(moves: Moves) -> tuple[float, float]:
    if not all(1e-100 <= side <= 1e100 for side in moves.spacing):
        raise ValueError(_BEYOND_STEP_RANGE)
    return 1e-100 / min(moves.shortest, 1), 1e100 / max(*moves.lengths, 1)
