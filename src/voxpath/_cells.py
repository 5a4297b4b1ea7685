"""Checks on what callers pass: cells, masks, costs and limits. Each error names the culprit."""

import math
from collections.abc import Iterator
from itertools import product
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxpath.moves import Cell, Moves

Box = tuple[slice, ...]


class CellError(ValueError):
    position: int  # of the faulty cell, among those that were listed


def blocks(shape: tuple[int, ...], cells: int = 1 << 20) -> Iterator[Box]:
    """Cover an array, in index order, with boxes of about `cells` cells."""
    steps = [max(cells // math.prod(shape[axis + 1 :]), 1) for axis in range(len(shape))]
    return tiles(shape, steps)


def tiles(shape: tuple[int, ...], sides: list[int]) -> Iterator[Box]:
    return product(
        *(
            [slice(at, min(at + step, side)) for at in range(0, side, step)]
            for side, step in zip(shape, sides, strict=True)
        )
    )


def corner(box: Box) -> NDArray[np.int64]:
    return np.array([part.start for part in box])


def extent(box: Box) -> list[int]:
    return [part.stop - part.start for part in box]


def whole(shape: tuple[int, ...]) -> Box:
    return tuple(slice(0, side) for side in shape)


def name(cell: Any) -> str:
    return str(tuple(np.asarray(cell).tolist()))


def as_mask(spec: ArrayLike, shape: Cell, role: str) -> NDArray[np.bool_] | None:
    """Return `spec` if it is a bool mask, and None if it should list cells."""
    array = _as_array(spec, role)
    if array.dtype != bool:
        return None
    if array.shape != shape:
        raise ValueError(f"the {role} mask has shape {array.shape}, but the grid has {shape}")
    return array


def listed(spec: ArrayLike, shape: Cell, role: str) -> NDArray[np.int64]:
    """Return one cell or a sequence of cells as (n, 3), all whole and inside the grid."""
    cells = _as_array(spec, role)
    if cells.shape in ((0,), (3,)):
        cells = cells.reshape(-1, 3)
    if cells.dtype == object and all(isinstance(index, Real) for index in cells.flat):
        cells = cells.astype(float)  # integers too large for NumPy
    if cells.ndim != 2 or cells.shape[1] != 3 or cells.dtype.kind not in "iuf":
        raise _not_cells(spec, role)
    if cells.dtype.kind == "f":
        refuse(cells, (cells != np.floor(cells)).any(axis=1), role, "is not three whole numbers")
    outside = (cells < 0) | (cells >= shape)
    if outside.any():
        refuse(cells, (cells < 0).any(axis=1), role, "is outside the grid: an index is negative")
        refuse(cells, outside.any(axis=1), role, f"is outside the grid, of shape {shape}")
    return cells.astype(np.int64, copy=False)


def refuse(cells: NDArray[Any], faulty: Any, role: str, fault: str) -> None:
    if faulty.any():
        error = CellError(f"{role} {name(cells[faulty.argmax()])} {fault}")
        error.position = int(faulty.argmax())
        raise error


def _as_array(spec: ArrayLike, role: str) -> NDArray[Any]:
    try:
        return np.asarray(spec)
    except ValueError:
        raise _not_cells(spec, role) from None


def _not_cells(spec: object, role: str) -> ValueError:
    found = f"a {spec.dtype} array {spec.shape}" if isinstance(spec, np.ndarray) else repr(spec)
    return ValueError(
        f"{role} must be a cell of three integers, a sequence of cells or a bool mask, "
        f"not {found[:80]}"
    )


def cost_range(cost: NDArray[Any], is_open: NDArray[np.bool_], box: Box) -> tuple[float, float]:
    """Return the least and greatest cost of the open cells in one box of a grid."""
    if cost.dtype.kind not in "iuf":
        raise ValueError(f"cost must hold real numbers, not {cost.dtype}")
    if not cost.min() > 0 or not cost.max() < math.inf:
        faulty = is_open & ~((cost > 0) & (cost < math.inf))
        if faulty.any():
            cell = np.argwhere(faulty)[0]
            raise ValueError(
                f"the cost of open cell {name(cell + corner(box))} is {cost[tuple(cell)]}; "
                "it must be finite and above 0"
            )
        cost = np.where(is_open, cost, 1)
    with np.errstate(divide="ignore"):  # arithmetic hides the rock far quicker than a mask does
        return float((cost / is_open).min()), float((cost * is_open).max())


def check_span(moves: Moves, cheapest: float, dearest: float) -> None:
    """Refuse steps so unequal that sums or ratios of them would leave float64."""
    shortest, longest = min(moves.spacing) * cheapest, math.hypot(*moves.spacing) * dearest
    ends = (cheapest, dearest, *moves.spacing, shortest, longest)
    if not all(1e-100 <= end <= 1e100 for end in ends):
        raise ValueError("spacing, cost and their products must lie between 1e-100 and 1e100")


def as_float32(distances: NDArray[Any]) -> NDArray[np.float32]:
    """Narrow a field's distances. One that overflowed would pass for trapped."""
    try:
        with np.errstate(over="raise", under="raise"):
            return distances.astype(np.float32)
    except FloatingPointError:
        raise ValueError(
            "the distances do not fit a float32 field, from 1e-38 to 3e38; "
            "rescale the spacing or costs, and make walls rock"
        ) from None


def checked_limit(limit: Any) -> float:
    """Return the limit, widened so that rounding never drops a cell that lies exactly on it."""
    if limit is None:
        return math.inf
    if not isinstance(limit, Real) or not float(limit) >= 0:
        raise ValueError(f"limit must be a number, 0 or more, not {limit!r}")
    return float(limit) * (1 + 1e-11)


def checked_axis(axis: Any, shape: Cell) -> int:
    if not isinstance(axis, int | np.integer) or axis not in (0, 1, 2):
        raise ValueError(f"axis must be 0, 1 or 2, not {axis!r}")
    if shape[axis] < 2:
        raise ValueError(f"tortuosity needs 2 cells or more along axis {axis}, and there is 1")
    return int(axis)
