"""The results that are plain data."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Route:
    """A shortest route: `cells` is (n, 3) and holds both ends."""

    __module__ = "voxpath"  # so that pickles hold the public name

    cells: NDArray[np.int32]
    length: float

    @property
    def steps(self) -> int:
        return len(self.cells) - 1


@dataclass(frozen=True)
class Tortuosity:
    """Geodesic tortuosity along one axis; `mean` and `min` are inf if nothing gets through."""

    __module__ = "voxpath"

    mean: float
    min: float
    porosity: float
    through_fraction: float
