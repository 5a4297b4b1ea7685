"""What tortuosity is, in terms of two floods. `Grid` and chunked work each supply their own."""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxpath.grid._results import Tortuosity
from voxpath.grid.boxes import Shape


class Arrivals(NamedTuple):
    """Sums up the distances to the cells that were reached, on part of the last face."""

    cells: int
    total: float
    least: float

    @classmethod
    def among(cls, distances: NDArray[Any]) -> "Arrivals":
        reached = distances[distances < np.inf].astype(float)
        return cls(len(reached), float(reached.sum()), float(reached.min(initial=np.inf)))


def summarise(
    shape: Shape,
    axis: int,
    open_count: int,
    last_face: Iterable[Arrivals],
    count_through: Callable[[], int],
) -> Tortuosity:
    """Take the result of a flood from the first face, in units of the spacing along the axis.

    In those units a straight run adds up with no rounding. `count_through` floods back from the
    cells of the last face that were reached, and counts the cells that it finds.
    """
    counts, totals, least = zip(Arrivals(0, 0.0, math.inf), *last_face, strict=True)
    porosity, straight = open_count / math.prod(shape), shape[axis] - 1
    if not sum(counts):
        return Tortuosity(math.inf, math.inf, porosity, 0.0)
    mean = math.fsum(totals) / sum(counts)
    through_fraction = count_through() / open_count
    return Tortuosity(mean / straight, min(least) / straight, porosity, through_fraction)
