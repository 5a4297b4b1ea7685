"""Pairs of cells to find the distance between."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from voxpath.formats.faults import Fault


@dataclass(frozen=True, eq=False)
class Queries:
    """(n, 3) starts and goals, the lengths if the file lists them, and each row's line."""

    starts: NDArray[np.int64]
    goals: NDArray[np.int64]
    lengths: NDArray[np.float64] | None
    lines: NDArray[np.int64]


def from_rows(pairs: list[list[int]], lengths: list[float], lines: list[int]) -> Queries:
    """Gather rows of six coordinates; `lengths` is empty if the file lists none."""
    if not pairs:
        raise Fault("holds no queries")
    starts, goals = np.hsplit(np.array(pairs, np.int64), 2)
    listed = np.array(lengths, np.float64) if lengths else None
    return Queries(starts.copy(), goals.copy(), listed, np.array(lines, np.int64))
