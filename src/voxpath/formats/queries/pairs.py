"""Pairs of cells to find the distance between."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from voxpath.formats.faults import Fault, FileError
from voxpath.grid.selection import CellError


@dataclass(frozen=True, eq=False)
class Queries:
    """(n, 3) starts and goals, the lengths if the file lists them, and each row's line."""

    starts: NDArray[np.int64]
    goals: NDArray[np.int64]
    lengths: NDArray[np.float64] | None
    lines: NDArray[np.int64]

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
        writer.writerows(zip(*self.starts.T, *self.goals.T, found.tolist(), strict=True))


def from_rows(pairs: list[list[int]], lengths: list[float], lines: list[int]) -> Queries:
    """Gather rows of six coordinates; `lengths` is empty if the file lists none."""
    if not pairs:
        raise Fault("holds no queries")
    starts, goals = np.hsplit(np.array(pairs, np.int64), 2)
    listed = np.array(lengths, np.float64) if lengths else None
    return Queries(starts.copy(), goals.copy(), listed, np.array(lines, np.int64))
