"""What tortuosity is, in terms of two floods. `Grid` and chunked work each supply their own."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath.grid._results import Tortuosity
from voxpath.grid.boxes import Shape
from voxpath.grid.metric import Metric


def summarise(
    shape: Shape,
    metric: Metric,
    axis: int,
    sample_count: int,
    open_count: int,
    last_face: NDArray[Any],
    count_through: Callable[[], int],
) -> Tortuosity:
    """Take the last face's distances from the first, in units of the spacing along the axis.

    In those units a straight run adds up with no rounding. `count_through` floods back from the
    cells of the last face that were reached, and counts the cells that it finds. The through
    fraction is their share of all the open cells, usable or not.
    """
    between_faces = (shape[axis] - 1) * float(metric.heights[axis] / metric.spacing[axis])
    porosity, values = open_count / max(sample_count, 1), last_face.astype(float) / between_faces
    reached = values[values < np.inf]
    with np.errstate(over="ignore"):  # huge costs may be past float32
        narrowed = np.where(values < np.inf, values, np.nan).astype(np.float32)
    if not len(reached):
        return Tortuosity(math.inf, math.inf, porosity, 0.0, values=narrowed)
    mean, least, std = float(reached.mean()), float(reached.min()), float(reached.std())
    through_fraction = count_through() / open_count
    return Tortuosity(mean, least, porosity, through_fraction, len(reached), std, narrowed)
