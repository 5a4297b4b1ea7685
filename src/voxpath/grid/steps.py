"""Steps and links as data, and the checks on those that a caller lists."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxpath._messages import IN_WORDS, brief
from voxpath.grid import selection
from voxpath.grid.boxes import Box, Cell, Shape
from voxpath.grid.metric import Metric

MOST_MOVES = 4096  # every cell that a search settles tries them all
MOST_LINKS = 10_000_000
_LONGEST_OFFSET = 2**31 - 1
_LENGTHS = "a finite number, 0 or more"

Leaps = tuple[tuple[Cell, float], ...]  # each offset, and its length


class Step(NamedTuple):
    offset: Cell
    length: float  # without costs
    sweeps: tuple[Box, ...] = ()  # what must be open besides its ends, counted from its start


@dataclass(frozen=True, eq=False)
class Links:
    """One-way steps between particular cells. They iterate as rows of (cell, cell, length)."""

    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    lengths: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.lengths)

    def __iter__(self) -> Iterator[tuple[Cell, Cell, float]]:
        starts, ends = (map(tuple, cells.tolist()) for cells in (self.starts, self.ends))
        return zip(starts, ends, self.lengths.tolist(), strict=True)

    @property
    def are_two_way(self) -> bool:
        there = np.column_stack([self.starts, self.ends, self.lengths])
        back = np.column_stack([self.ends, self.starts, self.lengths])
        return np.array_equal(np.unique(there, axis=0), np.unique(back, axis=0))


def checked_leaps(moves: Any, metric: Metric) -> Leaps:
    """Take offsets, or a dictionary of offset to length."""
    axes = len(metric.spacing)
    listed = _listed(moves, MOST_MOVES, "moves")
    offsets = _whole_numbers(listed, axes)
    if offsets is None or not len(offsets):
        raise ValueError(
            f"moves must be offsets of {IN_WORDS[axes]} whole numbers, a dictionary of such "
            f"offsets to lengths, or a Walk, not {brief(moves)}"
        )
    selection.refuse(offsets, ~offsets.any(axis=1), "the move", "goes nowhere")
    is_far = (np.abs(offsets) > _LONGEST_OFFSET).any(axis=1)
    selection.refuse(offsets, is_far, "the move", f"is longer than {_LONGEST_OFFSET:,} cells")
    lengths = metric.lengths(offsets)
    if isinstance(moves, Mapping):
        lengths = _checked_lengths(list(moves.values()), offsets, "the move")
    return tuple(dict(zip(map(tuple, offsets.tolist()), lengths.tolist(), strict=True)).items())


def checked_links(links: Any, shape: Shape) -> Links | None:
    columns: tuple[Any, ...]
    if isinstance(links, Links):
        columns = links.starts, links.ends, links.lengths
    else:
        rows = [] if links is None else _listed(links, MOST_LINKS, "links")
        if rows is not None and not rows:
            return None
        try:
            columns = tuple(zip(*rows or (), strict=True))
        except (TypeError, ValueError):
            columns = ()
    starts, ends, lengths = columns if len(columns) == 3 else ((), (), ())
    _check_count(len(lengths), MOST_LINKS, "links")
    firsts, lasts = (_whole_numbers(cells, len(shape)) for cells in (starts, ends))
    if firsts is None or lasts is None or not len(firsts) == len(lasts) == len(lengths):
        raise ValueError(
            f"links must be rows of (cell, cell, length), with {IN_WORDS[len(shape)]} whole "
            f"numbers in a cell, not {brief(links)}"
        )
    for cells, role in ((firsts, "the link from"), (lasts, "the link to")):
        is_outside = ((cells < 0) | (cells >= shape)).any(axis=1)
        selection.refuse(cells, is_outside, role, f"is outside the grid, of shape {shape}")
    return Links(firsts, lasts, _checked_lengths(lengths, firsts, "the link from"))


def _listed(given: Any, most: int, name: str) -> list[Any] | None:
    """Stop early, since an iterator may have no end."""
    try:
        rows = [row for row, _ in zip(given, range(most + 1), strict=False)]
    except TypeError:
        return None
    _check_count(len(rows), most, name)
    return rows


def _check_count(count: int, most: int, name: str) -> None:
    if count > most:
        raise ValueError(f"there are more {name} than the limit of {most:,}")


def _whole_numbers(rows: Any, axes: int) -> NDArray[np.int64] | None:
    try:
        numbers = np.array(rows)
    except (TypeError, ValueError):
        return None
    if numbers.shape[1:] != (axes,) or numbers.dtype.kind not in "iuf":
        return None
    is_whole = (np.abs(numbers) < 2.0**62) & (numbers == np.floor(numbers))
    return numbers.astype(np.int64) if is_whole.all() else None


def _checked_lengths(given: Any, cells: NDArray[np.int64], role: str) -> NDArray[np.float64]:
    try:
        lengths = np.array(given)
    except ValueError:
        lengths = np.empty(0)
    if lengths.shape != (len(cells),) or lengths.dtype.kind not in "iuf":
        raise ValueError(f"each length must be {_LENGTHS}, not {brief(given)}")
    lengths = lengths.astype(float) + 0.0  # so that -0 is 0
    if (is_faulty := ~((lengths >= 0) & (lengths < math.inf))).any():
        fault = f"has the length {lengths[is_faulty][0]:g}; it must be {_LENGTHS}"
        selection.refuse(cells, is_faulty, role, fault)
    is_extreme = (lengths > 1e100) | ((lengths > 0) & (lengths < 1e-100))
    selection.refuse(cells, is_extreme, role, "needs a length of 0, or from 1e-100 to 1e100")
    return np.asarray(lengths)
