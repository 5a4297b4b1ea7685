"""How long an offset between cells is: by a cell's sides, and by the angles between them."""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath import _core
from voxpath._messages import IN_WORDS, brief

Spacing = tuple[float, ...]
# The cosine of the angle between each pair of axes, or None if all are right angles.
Shear = tuple[float, ...] | None

_FLATTEST = 1e-3  # the least volume of a cell whose sides are all 1


@dataclass(frozen=True)
class Metric:
    spacing: Spacing
    shear: Shear = None

    @cached_property
    def products(self) -> NDArray[np.float64]:
        """The dot product of each pair of axes, as if every side were 1 long."""
        products = np.eye(count := len(self.spacing))
        for pair, cosine in zip(
            itertools.combinations(range(count), 2), self.shear or (), strict=False
        ):
            products[pair] = products[pair[::-1]] = cosine
        return products

    @cached_property
    def heights(self) -> NDArray[np.float64]:
        """The distance between one plane of cells and the next, across each axis."""
        slants = np.sqrt(np.linalg.inv(self.products).diagonal()) if self.shear else 1
        return np.divide(self.spacing, slants)

    def lengths(self, offsets: Any) -> NDArray[np.float64]:
        """The last axis of `offsets` holds the change of each index."""
        runs = np.multiply(offsets, self.spacing)
        return np.asarray(np.sqrt((runs * (runs @ self.products if self.shear else runs)).sum(-1)))

    def in_core(self) -> _core.Metric:
        """A 2D grid is one plane there, and its depth neither the shortest side nor the longest."""
        if len(self.spacing) == 3:
            return _core.Metric(self.spacing, self.shear or (0, 0, 0))
        return _core.Metric((min(self.spacing), *self.spacing), (0, 0, *(self.shear or (0,))))


def checked_spacing(spacing: Any, axes: int = 3) -> Spacing:
    try:
        given = np.asarray(spacing, dtype=float)
        sides = given.tolist() if given.ndim else [float(given)] * axes
        if len(sides) == axes and all(0 < side < math.inf for side in sides):
            return tuple(sides)
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(
        f"spacing must be {IN_WORDS[axes]} finite numbers above 0, or one for all, "
        f"not {brief(spacing)}"
    )


def checked_shear(shear: Any, axes: int) -> Shear:
    if shear is None:
        return None
    try:
        cosines = tuple(np.asarray(shear, float).ravel().tolist())
        are_angles = len(cosines) == math.comb(axes, 2) and all(abs(at) < 1 for at in cosines)
        if are_angles and np.linalg.det(Metric((1,) * axes, cosines).products) > _FLATTEST**2:
            return cosines if any(cosines) else None
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(
        "shear must be the cosine of the angle between each pair of axes, and leave a cell "
        f"some volume, not {brief(shear)}"
    )
