"""The results that know of the world: plain data, which scene/ makes and the writers take."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath.frame import Frame
from voxpath.grid import Field, Route, Tortuosity

# Pickles of version 1 look for the grid's results here too.
__all__ = ["Answers", "Field", "Line", "Route", "Tortuosity", "TortuosityRow"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Line(Route):
    """A route as it lies in the world. `points`, `along` and `clearance` go with its `cells`."""

    __module__ = "voxpath"

    points: NDArray[np.float64]
    along: NDArray[np.float64]  # the geometric length up to each point
    clearance: NDArray[np.float32] | None = None  # if it was measured, like the next two
    least_clearance: float | None = None  # in any cell that the line crosses
    mean_clearance: float | None = None  # over those, each weighted by the length inside it
    gap: float = 0.0  # from the last cell to the nearest goal, for a route that stops short
    cost_weighted: bool = False  # whether `length` is
    is_centreline: bool = False
    # A centreline runs between the centres of cells. These two are None for any other line.
    indices: NDArray[np.float64] | None = None  # of each point, with fractions
    radius: NDArray[np.float32] | None = None  # of the passage, at each point

    @property
    def narrowest(self) -> int | None:
        """The index of the point of a centreline where the radius is least."""
        return None if self.radius is None else int(self.radius.argmin())


class TortuosityRow(dict[str, Any]):
    """A row of the table, by column. A figure of it also needs these two."""

    last_face: NDArray[np.float32]  # as `Tortuosity.values`
    frame: Frame

    @property
    def axis_label(self) -> str:
        return f"axis {self['axis']}" + (f" ({self['axis_name']})" if self["axis_name"] else "")

    @property
    def sample(self) -> str:
        return f"{self['file']}" + ("" if self["phase"] is None else f", phase {self['phase']}")


@dataclass(frozen=True, eq=False)
class Answers:
    """The distance for each row of a file of queries."""

    starts: NDArray[np.int64]
    goals: NDArray[np.int64]
    lengths: NDArray[np.float64]
    # If the file lists lengths: the line, the listed and the true length wherever they differ.
    mismatches: list[tuple[int, float, float]] | None
    file: str
    # If it gave points of the world: each of their columns as given, from start_x to goal_z.
    points: dict[str, NDArray[np.float64]]
