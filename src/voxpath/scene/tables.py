"""Tortuosity as the rows of a table, each with what was measured and how."""

import math
from typing import Any

import numpy as np

from voxpath.formats.volume import Volume
from voxpath.grid import Grid, Tortuosity, checks
from voxpath.grid.selection import Selection
from voxpath.results import TortuosityRow
from voxpath.scene.inputs import Inputs

_PERCENTILES = (5, 50, 95)


def checked_axes(axes: Any, volume: Volume) -> list[int]:
    shape, frame = volume.shape, volume.frame
    if axes is None:  # an axis of one cell has no tortuosity: an error only if there is no other
        axes = [axis for axis, side in enumerate(shape) if side > 1] or 0
    return [
        checks.checked_axis(frame.axis_number(at), shape) for at in np.array(axes, object).ravel()
    ]


def bottleneck_along(grid: Grid, axis: int) -> float:
    return grid.bottleneck(*(Selection.face(grid.shape, axis, end) for end in (0, -1)))


def row_of(
    inputs: Inputs, has_costs: bool, axis: int, result: Tortuosity, bottleneck: float | None
) -> TortuosityRow:
    volume, rule, moves, radius = inputs.volume, inputs.rule, inputs.moves, inputs.radius
    reached = result.values[~np.isnan(result.values)].astype(float)
    percentiles = np.percentile(reached if len(reached) else math.nan, _PERCENTILES).tolist()
    row = TortuosityRow(
        file=volume.source,
        phase=rule and str(rule),
        axis=axis,
        neighbours=moves.options["neighbours"],
        cut_corners=moves.cut_corners,
        **{f"spacing_{along}": side for along, side in enumerate(moves.spacing)},
        unit=volume.frame.unit,
        porosity=result.porosity,
        through_fraction=result.through_fraction,
        mean=result.mean,
        min=result.min,
        cost_weighted=has_costs,
        count=result.count,
        std=result.std,
        **{f"p{rank}": value for rank, value in zip(_PERCENTILES, percentiles, strict=True)},
    )
    if bottleneck is not None:
        row["bottleneck"] = bottleneck
    if radius:
        row["radius"] = radius
    for name in ("wrap", "size"):
        if given := getattr(moves, name):
            row[name] = " ".join(map(str, given))
    row["axis_name"] = volume.frame.axis_name(axis)
    row.last_face, row.frame = result.values, volume.frame
    return row
