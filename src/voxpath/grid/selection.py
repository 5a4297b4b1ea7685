"""The one way to name cells: a cell, a slice, a sequence of those, or a bool mask."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from numbers import Real
from typing import Any, TypeAlias, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxpath._messages import IN_WORDS, brief
from voxpath.grid import boxes
from voxpath.grid.boxes import Box, Shape

Index: TypeAlias = tuple[int | slice, ...]  # such as np.s_[0, :, 2:5]

_BLOCK_CELLS = 1 << 20


IN_ROCK = "is in rock"


class CellError(ValueError):
    position: int  # of the faulty cell, among those that were listed


class _NotCells(ValueError):
    pass


@dataclass(frozen=True, eq=False)
class Selection:
    """Cells that lie inside a grid. Listed ones must be open; slices and masks leave out rock."""

    shape: Shape
    listed: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))
    slices: tuple[Index, ...] = ()
    mask: NDArray[np.bool_] | None = None
    listed_before: tuple[int, ...] = ()  # for each slice, how many listed cells came before it

    def __post_init__(self) -> None:
        if self.listed.ndim == 1:
            object.__setattr__(self, "listed", self.listed.reshape(-1, len(self.shape)))

    @classmethod
    def face(cls, shape: Shape, axis: int, index: int) -> "Selection":
        return select((*[slice(None)] * axis, index, ...), shape, "face")

    @property
    def is_empty(self) -> bool:
        return not len(self.listed) and not self.slices and self.mask is None

    def ranges(self, index: Index) -> list[range]:
        """Return the indices that one of the slices takes along each axis, rising."""
        spans = (
            range(side)[part] if isinstance(part, slice) else range(part, part + 1)
            for part, side in zip(index, self.shape, strict=True)
        )
        return [span if span.step > 0 else span[::-1] for span in spans]

    def within(self, box: Box) -> "Selection":
        """Return the part that lies in a box, counted from the box's corner."""
        shape, listed = boxes.extent(box), self.listed - boxes.corner(box)
        slices = (_clipped(self.ranges(index), box) for index in self.slices)
        mask = self.mask[box] if self.mask is not None and self.mask[box].any() else None
        listed = listed[((listed >= 0) & (listed < shape)).all(axis=1)]
        return Selection(shape, listed, tuple(filter(None, slices)), mask)

    def as_mask(self) -> NDArray[np.bool_]:
        covered = np.zeros(self.shape, bool) if self.mask is None else self.mask.copy()
        covered[tuple(self.listed.T)] = True
        for index in self.slices:
            covered[index] = True
        return covered

    def in_order(self) -> NDArray[np.int64]:
        """Return all the cells, rock included, in the order in which they were named."""
        if self.mask is not None:
            return np.argwhere(self.mask)
        return self.interleaved(self.listed, self._cells_of)

    def interleaved(
        self, of_listed: NDArray[Any], of_slice: Callable[[Index], NDArray[Any]]
    ) -> NDArray[Any]:
        """Join a row for each listed cell and the rows for each slice, in the order named."""
        if not self.slices:
            return of_listed
        first_run, *later_runs = np.split(of_listed, self.listed_before)
        parts = [first_run]
        for index, run in zip(self.slices, later_runs, strict=True):
            parts += [self._in_slice_order(index, of_slice(index)), run]
        return np.concatenate(parts)

    def _in_slice_order(self, index: Index, rows: NDArray[Any]) -> NDArray[Any]:
        """Reverse the rows along axes with a negative step. Order matters only if all are kept."""
        steps = [part.step or 1 if isinstance(part, slice) else 1 for part in index]
        extent = [len(span) for span in self.ranges(index)]
        if min(steps) > 0 or len(rows) != math.prod(extent):
            return rows
        falling = tuple(axis for axis, step in enumerate(steps) if step < 0)
        return np.flip(rows.reshape(*extent, *rows.shape[1:]), falling).reshape(rows.shape)

    def _cells_of(self, index: Index) -> NDArray[np.int64]:
        indices = np.meshgrid(*self.ranges(index), indexing="ij")
        return np.stack(indices, -1).reshape(-1, len(index)).astype(np.int64)

    def masks_of(self, index: Index) -> Iterator[tuple[Box, NDArray[np.bool_]]]:
        """Yield small boxes that cover one of the slices in index order, with its cells in each."""
        if all(ranges := self.ranges(index)):
            around = boxes.spanning([span[0] for span in ranges], [span[-1] for span in ranges])
            for box in boxes.blocks_in(around, _BLOCK_CELLS):
                if inside := _clipped(ranges, box):
                    yield box, Selection(boxes.extent(box), slices=(inside,)).as_mask()


Cells: TypeAlias = ArrayLike | slice | tuple[Any, ...] | list[Any] | Selection


def is_one_cell(given: Any, chosen: Selection) -> bool:
    """Tell whether a caller gave a bare cell, and so expects a bare answer."""
    return len(chosen.listed) == 1 and not chosen.slices and np.ndim(given) == 1


def _clipped(ranges: list[range], box: Box) -> Index | None:
    """Return the part of a slice that lies in a box, counted from its corner, or None."""
    parts = []
    for span, side in zip(ranges, box, strict=True):
        skipped = len(range(span.start, side.start, span.step))
        inside = range(span.start, min(span.stop, side.stop), span.step)[skipped:]
        if not inside:
            return None
        parts.append(slice(inside[0] - side.start, inside[-1] + 1 - side.start, span.step))
    return tuple(parts)


def is_plain_list(cells: object, shape: Shape) -> TypeGuard[NDArray[np.int64]]:
    """Tell whether this is an array with a cell in each row. They may lie outside the grid."""
    if type(cells) is not np.ndarray or cells.dtype != np.int64:
        return False
    return bool(cells.shape[1:] == (len(shape),))


def select(cells: Any, shape: Shape, role: str) -> Selection:
    """Check what a caller gave. An error names the `role`, such as "start", and the faulty cell."""
    if isinstance(cells, Selection) and cells.shape == shape:
        return cells
    only = cells[0] if type(cells) is list and len(cells) == 1 else cells
    if is_plain_cell(only, shape):  # the usual case, made quick
        return Selection(shape, np.array([only], np.int64))
    if _is_slice(cells):
        return Selection(shape, slices=(_checked_slice(cells, shape, role),), listed_before=(0,))
    try:
        return _listed_or_masked(cells, shape, role)
    except _NotCells:
        if not isinstance(cells, list | tuple) or not any(
            _is_slice(item) and not isinstance(item, Real) for item in cells
        ):
            raise
    if len(cells) == len(shape) and all(map(_is_index_part, cells)):
        raise ValueError(f"{role} {brief(cells)} may be one slice or several; write out each")
    rows = [row for row, item in enumerate(cells) if _is_slice(item)]
    slices = tuple(_checked_slice(cells[row], shape, role) for row in rows)
    listed = _listed_or_masked([item for item in cells if not _is_slice(item)], shape, role).listed
    listed_before = tuple(row - earlier for earlier, row in enumerate(rows))
    return Selection(shape, listed, slices, listed_before=listed_before)


def _is_index_part(part: Any) -> bool:
    return part is ... or (isinstance(part, slice | Real) and not isinstance(part, bool))


def _is_slice(given: Any) -> bool:
    """Tell what np.s_ makes from a cell. One bare index is a slice too, but several are a cell."""
    if not isinstance(given, tuple):
        return _is_index_part(given)
    has_range = any(part is ... or isinstance(part, slice) for part in given)
    return has_range and all(map(_is_index_part, given))


def _checked_slice(given: Any, shape: Shape, role: str) -> Index:
    """Return what NumPy takes a slice for, with a part for each axis and no negative index."""
    parts = list(given) if isinstance(given, tuple) else [given]
    subject, axes = f"{role} {name(parts)}", len(shape)
    if ... not in parts:
        parts.append(...)
    if len(parts) > axes + 1:
        raise ValueError(f"the grid is {axes}D, so {subject} needs {IN_WORDS[axes]} indices")
    at = parts.index(...)
    parts[at : at + 1] = [slice(None)] * (axes + 1 - len(parts))
    try:
        spans = [range(side)[part] for part, side in zip(parts, shape, strict=True)]
    except IndexError:
        raise ValueError(f"{subject} is outside the grid, of shape {shape}") from None
    except (TypeError, ValueError):
        raise ValueError(f"{subject} must slice by whole numbers, and not in steps of 0") from None
    for axis, (part, span) in enumerate(zip(parts, spans, strict=True)):
        if not isinstance(part, slice):
            parts[axis] = span  # the same index, counted from 0
        elif not span and span.step > 0 and (part.start or 0) < 0 < (part.stop or 0):
            # Such as x - 1 : x + 2 at the grid's edge, which NumPy would take as no cells at all.
            raise ValueError(f"{subject} begins outside the grid; begin at 0")
    return tuple(parts)


def _listed_or_masked(cells: Any, shape: Shape, role: str) -> Selection:
    axes = len(shape)
    try:
        array = np.asarray(cells)
    except ValueError:
        raise _not_cells(cells, role, axes) from None
    if array.dtype == bool:
        if array.shape != shape:
            raise ValueError(f"the {role} mask has shape {array.shape}, but the grid has {shape}")
        return Selection(shape, mask=without_masked(array, cells))
    if array.shape == (axes, axes) and array.dtype.kind == "i" and _may_be_nonzero(cells):
        raise ValueError(
            f"the {IN_WORDS[axes]} {role} arrays may be cells, or indices from np.nonzero or "
            "np.where; pass np.argwhere(mask), the mask itself, or a list of cells"
        )
    if is_masked(cells):
        raise ValueError(f"some of the {role} indices are masked; leave those cells out")
    if array.shape in ((0,), (axes,)):
        array = array.reshape(-1, axes)
    if array.ndim != 2 or array.shape[1] != axes:
        raise _not_cells(cells, role, axes, is_transposed=array.ndim == 2 and len(array) == axes)
    numbers = array
    if array.dtype == object and all(isinstance(part, Real) for part in array.flat):
        numbers = array.clip(-(2**62), 2**62).astype(float)  # integers too large for NumPy
    if numbers.dtype.kind not in "iuf":
        raise _not_cells(cells, role, axes)
    _check_inside(array, numbers, shape, role)
    return Selection(shape, np.ascontiguousarray(numbers, np.int64))


def without_masked(cells: NDArray[np.bool_], given: Any) -> NDArray[np.bool_]:
    """Leave out the cells that `given` masks, if it is a masked array. np.asarray ignores that."""
    return np.asarray(cells & ~np.ma.getmaskarray(given)) if is_masked(given) else cells


def is_masked(given: object) -> bool:
    # Only a subclass can be, and np.ma is slow to import.
    return (
        type(given) is not np.ndarray and isinstance(given, np.ndarray) and np.ma.is_masked(given)
    )


def _may_be_nonzero(cells: Any) -> bool:
    """Tell whether these are three arrays that list cells in order, as np.nonzero returns them."""
    if not isinstance(cells, tuple) or not all(isinstance(part, np.ndarray) for part in cells):
        return False
    listed = np.transpose(cells).tolist()
    is_in_order = all(before < after for before, after in pairwise(listed))
    return is_in_order and listed != np.array(cells).tolist()


def is_plain_cell(cells: Any, shape: Shape) -> TypeGuard[tuple[int, ...]]:
    if type(cells) is not tuple or len(cells) != len(shape):
        return False
    for axis, at in enumerate(cells):
        if type(at) is not int or not 0 <= at < shape[axis]:
            return False
    return True


def _check_inside(given: NDArray[Any], numbers: NDArray[Any], shape: Shape, role: str) -> None:
    if numbers.dtype.kind == "f":
        is_fraction = (numbers != np.floor(numbers)).any(axis=1)
        refuse(given, is_fraction, role, f"is not {IN_WORDS[len(shape)]} whole numbers")
    outside = (numbers < 0) | (numbers >= shape)
    if outside.any():
        refuse(given, (numbers < 0).any(axis=1), role, "is outside the grid: an index is negative")
        refuse(given, outside.any(axis=1), role, f"is outside the grid, of shape {shape}")


def _not_cells(cells: Any, role: str, axes: int, is_transposed: bool = False) -> _NotCells:
    is_array = isinstance(cells, np.ndarray)
    found = f"a {cells.dtype} array {cells.shape}" if is_array else brief(cells)
    advice = "; for np.nonzero(mask), use np.argwhere(mask)" * is_transposed
    return _NotCells(
        f"{role} must be a cell of {IN_WORDS[axes]} integers, "
        f"a slice such as np.s_[0{', :' * (axes - 1)}], "
        f"a sequence of those or a bool mask, not {found}{advice}"
    )


def name(cell: Any) -> str:
    """Write a cell or a slice as it would be typed.

    >>> name((0, slice(None), slice(2, 5)))
    '(0, :, 2:5)'
    """

    def typed(part: Any) -> str:
        if part is ...:
            return "..."
        if not isinstance(part, slice):
            return str(part) if not isinstance(part, int) or abs(part) < 10**40 else "a huge number"
        ends = ("" if end is None else str(end) for end in (part.start, part.stop))
        return ":".join(ends) + ("" if part.step is None else f":{part.step}")

    return f"({', '.join(map(typed, cell))})"


def refuse(cells: NDArray[Any], faulty: Any, role: str, fault: str) -> None:
    """Raise a CellError for the first of these cells that is faulty, if any is."""
    if faulty.any():
        error = CellError(f"{role} {name(cells[faulty.argmax()])} {fault}")
        error.position = int(faulty.argmax())
        raise error
