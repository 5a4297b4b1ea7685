"""What the writers of routes share: a line's points, and the values that go with them."""

import numpy as np
from numpy.typing import NDArray

from voxpath.frame import Frame
from voxpath.grid.legs import points_along
from voxpath.results import Line


def close_points(line: Line, frame: Frame) -> NDArray[np.float64]:
    """Return points of the world at most a cell apart. A centreline's are its own."""
    return frame.to_world(points_along(line.cells) if line.indices is None else line.indices)


def finite_measures(line: Line) -> dict[str, NDArray[np.float64]]:
    """Leave out what is inf, as where there is no wall, since neither VTK nor JSON can hold it."""
    arrays = {"distance": line.along, "clearance": line.clearance, "radius": line.radius}
    return {
        name: values.astype(float)
        for name, values in arrays.items()
        if values is not None and np.isfinite(values).all()
    }
