"""The colours of cells in the Matplotlib picture: by distance, by cost, or a scan's own greys."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, LogNorm, Normalize, to_rgba_array
from numpy.typing import NDArray

from voxpath.pictures._drawing import GROUND_COLOURS, Drawing
from voxpath.pictures._scales import Scale, cost_scale, distance_scale

Pixels = NDArray[np.uint8]
Cut = tuple[int, int]  # an axis, and an index along it

_MOST_PHASES = 8  # a scan with more values than this is greyscale, and not segmented
_GREY_PERCENTILES = (0.5, 99.5)  # so that a few outliers do not take up the whole scale
_NO_DATA_COLOUR = "tan"  # since any grey would stand for a value


class Colouring:
    """Makes the images of some slices, and notes what they need a key for."""

    def __init__(self, drawing: Drawing, slices: Sequence[Cut]) -> None:
        self._drawing = drawing
        self._by_cost = None if drawing.is_about_reach else cost_scale(drawing)
        self._scanned: dict[Cut, NDArray[Any]] = {}
        if drawing.values is not None and drawing.values.dtype != bool and not self._by_cost:
            self._scanned = {cut: drawing.stage.plane(drawing.values, *cut) for cut in slices}
        self._greys = _grey_scale(list(self._scanned.values()))
        self.scales: dict[str, ScalarMappable] = {}  # those that were used, by name
        self.grounds: dict[str, str] = {}  # and the plain colours

    def of_slice(self, axis: int, index: int) -> Pixels:
        drawing, plane = self._drawing, (slice(None),) * axis + (index,)
        if self._by_cost and drawing.costs is not None:
            shown = list(GROUND_COLOURS.items())[: 1 + int((drawing.ground[plane] == 1).any())]
            self.grounds.update(shown)  # rock, and any cells that are too near it
            costs = np.where(drawing.usable[plane], drawing.costs[plane], np.inf)
            return self._tinted(_plain(drawing.ground[plane]), costs, self._by_cost)
        if self._greys is None:
            return self._by_distance(drawing.ground[plane], drawing.distances[plane])
        self.scales["value in the scan"] = self._greys
        image = np.asarray(self._greys.to_rgba(self._scanned[axis, index], bytes=True))
        if drawing.is_about_reach:
            return self._tinted(image, drawing.distances[plane], distance_scale(drawing))
        return image

    def of_view(self, axis: int) -> Pixels:
        """Return the least distance on each line of sight."""
        drawing = self._drawing
        return self._by_distance(drawing.ground.max(axis), drawing.distances.min(axis))

    def _by_distance(self, ground: NDArray[np.uint8], distances: NDArray[np.float32]) -> Pixels:
        self.grounds |= self._drawing.ground_legend
        return self._tinted(_plain(ground), distances, distance_scale(self._drawing))

    def _tinted(self, image: Pixels, values: NDArray[Any], scale: Scale) -> Pixels:
        """Colour the cells whose value is finite."""
        if scale.name not in self.scales:
            norm = (LogNorm if scale.is_logarithmic else Normalize)(scale.low, scale.high)
            colours = LinearSegmentedColormap.from_list(scale.name, scale.colours)
            self.scales[scale.name] = ScalarMappable(norm, colours)
        has_value = np.isfinite(values)
        if has_value.any():
            image[has_value] = self.scales[scale.name].to_rgba(values[has_value], bytes=True)
        return image


def _plain(ground: NDArray[np.uint8]) -> Pixels:
    colours = (255 * to_rgba_array(list(GROUND_COLOURS.values()))).round().astype(np.uint8)
    return np.asarray(colours[ground])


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
