"""The Plotly view of a 2D grid: its cells, coloured by the distance from the start."""

import math
from typing import Any

import numpy as np

from voxpath.pictures._drawing import GROUND_COLOURS, Drawing
from voxpath.pictures._plotly import hover_text, shared_layout, shared_ruler
from voxpath.pictures._shapes import WITHIN_REACH
from voxpath.pictures._stage import Axis

MAX_CELLS = 1_500_000  # each adds about 7 bytes to the figure


def note(drawing: Drawing) -> str:
    stride = _stride(drawing)
    words = f"The grid is drawn coarser than it is, with one cell in {stride} along each side."
    return words if stride > 1 else ""


def heat_maps(drawing: Drawing) -> list[dict[str, Any]]:
    """Return the ground, and the distances over it."""
    stride, (_, row, column) = _stride(drawing), drawing.stage.axes
    ground, distances = (
        both[0, ::stride, ::stride] for both in (drawing.ground, drawing.distances)
    )
    shared: dict[str, Any] = {"type": "heatmap"}
    for letter, axis in (("x", column), ("y", row)):
        shared |= {f"{letter}0": (stride - 1) / 2 * axis.scale, f"d{letter}": stride * axis.scale}
    plain = {"zmin": 0, "zmax": 2, "colorscale": list(GROUND_COLOURS.values()), "showscale": False}
    coloured = {
        "name": WITHIN_REACH,
        "z": np.where(np.isfinite(distances), distances, np.nan),
        "coloraxis": "coloraxis",
        "hovertemplate": f"{hover_text(drawing)}: %{{z:.6~g}}<extra></extra>",
        "hoverongaps": False,
    }
    return [shared | plain | {"z": ground, "hoverinfo": "skip"}, shared | coloured]


def layout(drawing: Drawing) -> dict[str, Any]:
    _, row, column = drawing.stage.axes

    def ruler(axis: Axis, sign: int) -> dict[str, Any]:
        ends = [-0.5 * axis.scale, (axis.cells - 0.5) * axis.scale]
        return shared_ruler(axis) | {"range": ends[::sign], "showgrid": False}

    return shared_layout(drawing) | {
        "xaxis": ruler(column, column.sign),
        "yaxis": ruler(row, -row.sign),  # Plotly's y runs up
        "margin": {"l": 55, "r": 10, "t": 10, "b": 105},
    }


def _stride(drawing: Drawing) -> int:
    return math.ceil(math.sqrt(drawing.distances.size / MAX_CELLS))
