"""A value for each cell, as the writers of fields and labels take it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath._messages import brief, option
from voxpath.frame import Frame
from voxpath.grid import Field, boxes

_BLOCK_CELLS = 1 << 20


@dataclass(frozen=True)
class Raster:
    values: NDArray[Any]
    frame: Frame
    fill: float | None = None  # is written in place of inf; None leaves it to the format
    field: Field | None = None  # if these are its distances

    def for_format(self, runs_along: str) -> "Raster":
        order, frame = self.frame.for_format(runs_along)
        return replace(self, values=self.values.transpose(order), frame=frame)

    def filled(self, part: NDArray[Any]) -> NDArray[Any]:
        """Writers fill a part at a time, so that a field is neither changed nor copied whole."""
        return part if self.fill is None else np.where(part == np.inf, np.float32(self.fill), part)

    def blocks(self, first_axis_fastest: bool = False) -> Iterator[bytes]:
        values = self.values.T if first_axis_fastest else self.values
        for box in boxes.blocks(values.shape, _BLOCK_CELLS):
            yield self.filled(values[box]).tobytes()


def checked_fill(fill: Any) -> float:
    is_number = isinstance(fill, int | float | np.integer | np.floating)
    if not is_number or float(np.finfo(np.float32).max) < abs(fill) < math.inf:
        raise ValueError(
            f"{option('fill')} must fit a float32 field, up to 3e38, not {brief(fill)}"
        )
    return float(fill)
