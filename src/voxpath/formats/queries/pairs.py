"""Pairs of cells to find the distance between."""

import csv
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from voxpath.formats.faults import Fault, FileError
from voxpath.grid.selection import CellError

Query = tuple[int, list[int], float | None]  # a line's number, six indices, and any listed length

_ROWS_AT_ONCE = 1 << 14


@dataclass(frozen=True, eq=False)
class Queries:
    """(n, 3) starts and goals, the lengths if the file lists them, and each row's line."""

    starts: NDArray[np.int64]
    goals: NDArray[np.int64]
    lengths: NDArray[np.float64] | None
    lines: NDArray[np.int64]
    doubts: tuple[str, ...]  # warnings about how the file was read

    @contextmanager
    def naming_lines(self, source: str) -> Iterator[None]:
        """Name the line of a cell that a grid refuses."""
        try:
            yield
        except CellError as error:
            raise FileError(f"{source}: line {self.lines[error.position]}: {error}") from None

    def mismatches(self, found: NDArray[np.float64]) -> NDArray[np.intp]:
        """Return the rows whose listed length is not the one found."""
        listed = found if self.lengths is None else self.lengths
        return np.flatnonzero(~np.isclose(found, listed, rtol=1e-9, atol=1e-6))

    def write_csv(self, table: TextIO, found: NDArray[np.float64]) -> None:
        writer = csv.writer(table, lineterminator="\n")
        writer.writerow(
            [f"{end}_{axis}" for end in ("start", "goal") for axis in range(3)] + ["length"]
        )
        for first in range(0, len(found), _ROWS_AT_ONCE):
            rows = slice(first, first + _ROWS_AT_ONCE)
            cells = np.hstack([self.starts[rows], self.goals[rows]])
            writer.writerows(zip(*cells.T.tolist(), found[rows].tolist(), strict=True))


def gathered(queries: Iterable[Query], doubts: Sequence[str | None]) -> Queries:
    """Pack queries into arrays as they are read, since Python's lists take ten times the memory."""
    indices, lengths, lines = array("q"), array("d"), array("q")
    for line, pair, length in queries:
        lines.append(line)
        indices.extend(pair)
        if length is not None:
            lengths.append(length)
    if not lines:
        raise Fault("holds no queries")
    starts, goals = np.hsplit(np.asarray(indices).reshape(-1, 6), 2)
    listed = np.asarray(lengths) if lengths else None
    return Queries(starts, goals, listed, np.asarray(lines), tuple(filter(None, doubts)))
