"""Distances as the short texts that `--distances` puts in cells."""

import math

import numpy as np
from numpy.typing import NDArray

_MOST_CHARACTERS = 8


def written_distances(distances: NDArray[np.float32]) -> list[str]:
    """Write finite distances with the same decimals: two digits of the shortest, if any is needed.

    >>> written_distances(np.float32([0, 1, 12])), written_distances(np.float32([1, 2**0.5]))
    (['0', '1', '12'], ['1.0', '1.4'])
    >>> written_distances(np.float32([0.25, 3])), written_distances(np.float32([1, 2e9]))
    (['0.25', '3.00'], ['1', '2e+09'])
    """
    decimals = 0
    if (distances != distances.round()).any():
        decimals = max(0, 1 - math.floor(math.log10(distances[distances > 0].min())))
    style = f".{decimals}f"
    if len(format(distances.max(initial=0), style)) > _MOST_CHARACTERS:
        style = ".3g"
    return [format(distance, style) for distance in distances.tolist()]
