"""The results that are plain data."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Route:
    """A shortest route: `cells` has a row for each, with both ends. Any-angle ones list waypoints.

    `length` is weighted by any costs, and `geometric_length` is the same route's without them.

    Where a grid has `moves`, `links` or `wrap`, two cells do not tell how the route went between
    them. Then `legs` has a record for each step: its `offset` as travelled, its `length` without
    costs, and whether it `is_link`.
    """

    __module__ = "voxpath"  # so that pickles hold the public name

    cells: NDArray[np.int32]
    length: float
    geometric_length: float = math.nan  # pickles of the first version do not hold it
    legs: NDArray[Any] | None = field(default=None, repr=False)

    @property
    def steps(self) -> int:
        return len(self.cells) - 1


def _no_map() -> NDArray[np.float32]:
    return np.empty((0, 0), np.float32)


@dataclass(frozen=True)
class Tortuosity:
    """Geodesic tortuosity along one axis; `mean` and `min` are inf if nothing gets through.

    `values` is the float32 map of the last face, with NaN where unreached. `count` is the number of
    cells that were reached there, and `std` their population standard deviation. `==` compares
    only the first four.
    """

    __module__ = "voxpath"

    mean: float
    min: float
    porosity: float
    through_fraction: float
    count: int = field(default=0, compare=False)
    std: float = field(default=math.nan, compare=False)
    values: NDArray[np.float32] = field(default_factory=_no_map, repr=False, compare=False)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"values": _no_map()} | state)  # pickles of version 1 have no map
