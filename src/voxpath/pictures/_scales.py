"""The colour scales that all pictures share: for distance, and for cost."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxpath.pictures._drawing import Drawing

# Neither ends in a shade that would look like rock, or comes near the route's red.
_DISTANCE_COLOURS = ("#fafcc8", "#d2edb0", "#84cfb8", "#38adc3", "#2173b2")
_COST_COLOURS = ("#f5f2fb", "#d0c8ec", "#a598d9", "#7869c2", "#4c3fa3")
_WIDEST_LINEAR_RATIO = 100  # beyond this, all but the greatest costs would have one colour


class Scale(NamedTuple):
    name: str
    colours: tuple[str, ...]  # evenly spaced
    low: float
    high: float
    is_logarithmic: bool = False

    def shares(self, values: NDArray[Any]) -> NDArray[np.floating]:
        """Return where each value lies on the scale, from 0 to 1."""
        low, high = self.low, self.high
        if self.is_logarithmic:
            values, low, high = np.log(values), np.log(low), np.log(high)
        return np.asarray((values - low) / (high - low)).clip(0, 1)


def distance_scale(drawing: Drawing) -> Scale:
    return Scale(drawing.distance_name, _DISTANCE_COLOURS, 0, drawing.farthest or 1)


def cost_scale(drawing: Drawing) -> Scale | None:
    """Return None unless the open cells differ in cost."""
    if drawing.costs is None:
        return None
    low = float(drawing.costs.min(where=drawing.passable, initial=np.inf))
    high = float(drawing.costs.max(where=drawing.passable, initial=0))
    if not low < high:
        return None
    return Scale("cost of a cell", _COST_COLOURS, low, high, high > low * _WIDEST_LINEAR_RATIO)
