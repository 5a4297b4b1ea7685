"""The colours of cells in the Matplotlib picture: by distance, or a scan's own greys."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize, to_rgba_array
from numpy.typing import NDArray

from voxpath.pictures._drawing import (
    DISTANCE_COLOUR_MAP,
    DISTANCE_COLOUR_RANGE,
    GROUND_COLOURS,
    Drawing,
)

Pixels = NDArray[np.uint8]
Cut = tuple[int, int]  # an axis, and an index along it

_MOST_PHASES = 8  # a scan with more values than this is greyscale, and not segmented
_GREY_PERCENTILES = (0.5, 99.5)  # so that a few outliers do not take up the whole scale
_NO_DATA_COLOUR = "tan"  # since any grey would stand for a value


class Colouring:
    """Makes the images of some slices, and notes what they need a key for."""

    def __init__(self, drawing: Drawing, slices: Sequence[Cut]) -> None:
        self._drawing = drawing
        self._scanned: dict[Cut, NDArray[Any]] = {}
        if drawing.values is not None and drawing.values.dtype != bool:
            self._scanned = {cut: drawing.stage.plane(drawing.values, *cut) for cut in slices}
        self.greys = _grey_scale(list(self._scanned.values()))
        colours = colormaps[DISTANCE_COLOUR_MAP](np.linspace(*DISTANCE_COLOUR_RANGE, 256))
        self.distances = ScalarMappable(
            Normalize(0, drawing.farthest or 1), ListedColormap(colours)
        )
        self.shows_ground = self.shows_distances = False

    def of_slice(self, axis: int, index: int) -> Pixels:
        drawing, plane = self._drawing, (slice(None),) * axis + (index,)
        if self.greys is None:
            return self._tinted(self._ground(drawing.ground[plane]), drawing.distances[plane])
        image = np.asarray(self.greys.to_rgba(self._scanned[axis, index], bytes=True))
        is_about_reach = drawing.is_trapped or drawing.is_numbered
        return self._tinted(image, drawing.distances[plane]) if is_about_reach else image

    def of_view(self, axis: int) -> Pixels:
        """Return the least distance on each line of sight."""
        drawing = self._drawing
        return self._tinted(self._ground(drawing.ground.max(axis)), drawing.distances.min(axis))

    def _ground(self, ground: NDArray[np.uint8]) -> Pixels:
        self.shows_ground = True
        plain = (255 * to_rgba_array(list(GROUND_COLOURS.values()))).round().astype(np.uint8)
        return np.asarray(plain[ground])

    def _tinted(self, image: Pixels, distances: NDArray[np.float32]) -> Pixels:
        self.shows_distances = True
        reached = np.isfinite(distances)
        image[reached] = self.distances.to_rgba(distances[reached], bytes=True)
        return image


def _grey_scale(planes: list[NDArray[Any]]) -> ScalarMappable | None:
    values = np.concatenate([np.ma.compressed(plane) for plane in planes] or [np.empty(0)])
    values = values[np.isfinite(values)]
    if len(np.unique(values)) <= _MOST_PHASES:
        return None
    low, high = np.percentile(values.astype(float), _GREY_PERCENTILES)
    if low == high:
        low, high = values.min(), values.max()
    greys = colormaps["gray"].with_extremes(bad=_NO_DATA_COLOUR)
    return ScalarMappable(Normalize(float(low), float(high)), greys)
