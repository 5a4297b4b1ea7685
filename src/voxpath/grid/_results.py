"""The results that are plain data."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Route:
    """A shortest route: `cells` has a row for each, with both ends. Any-angle ones list waypoints.

    `length` is weighted by any costs, and `geometric_length` is the same route's without them.
    """

    __module__ = "voxpath"  # so that pickles hold the public name

    cells: NDArray[np.int32]
    length: float
    geometric_length: float = math.nan  # pickles of the first version do not hold it

    @property
    def steps(self) -> int:
        return len(self.cells) - 1


@dataclass(frozen=True)
class Tortuosity:
    """Geodesic tortuosity along one axis; `mean` and `min` are inf if nothing gets through.

    `values` is the float32 map of the last face, with NaN where unreached. `count` is the number of
    cells that were reached there, and `std` their population standard deviation.
    """

    __module__ = "voxpath"

    mean: float
    min: float
    porosity: float
    through_fraction: float

    # These are no fields, so that a result still compares, prints and unpacks as the four above.
    # One that is made by hand, or was pickled in the first version, has these stand-ins.
    values = np.empty((0, 0), np.float32)
    std = math.nan
    count = 0
