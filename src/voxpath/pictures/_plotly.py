"""What all Plotly views share: coordinates, rulers, the colour bar, dots, and safe text."""

import html
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath.pictures._drawing import Drawing, End
from voxpath.pictures._scales import distance_scale
from voxpath.pictures._stage import Axis

MAX_DOTS = 10_000
_MOST_TICKS = 8  # up to this many cells or minutes, each gets a tick


def as_text(words: str) -> str:
    """Plotly reads tags and entities in text, TeX between dollar signs, and fields after a %."""
    return html.escape(words, quote=False).replace("$", "&#36;").replace("%", "&#37;")


def coordinates(drawing: Drawing, cells: NDArray[Any]) -> dict[str, Any]:
    """Return one cell, or a list of them, in Plotly's coordinates. A flat view has no z."""
    scaled = cells * np.array([axis.scale for axis in drawing.stage.axes])
    return dict(list(zip("zyx", scaled.T, strict=True))[drawing.stage.is_flat :])


def hover_text(drawing: Drawing) -> str:
    """Return the template that names a place by the file's own axes, in its own order."""
    axes = [(drawing.stage.axes[axis], "zyx"[axis]) for axis in drawing.stage.file_order]
    return ", ".join(
        f"%{{{letter}:.6~g}} {as_text(axis.unit)} along {as_text(axis.name)}"
        if axis.unit
        else f"{as_text(axis.name)} %{{{letter}:.6~g}}"
        for axis, letter in axes
    )


def points(drawing: Drawing, cells: NDArray[Any], **style: Any) -> dict[str, Any]:
    """Return a trace of these cells."""
    return {
        "type": "scatter" if drawing.stage.is_flat else "scatter3d",
        **{letter: values.tolist() for letter, values in coordinates(drawing, cells).items()},
        "hovertemplate": f"{hover_text(drawing)}<extra></extra>",
        **style,
    }


def dots(drawing: Drawing, end: End) -> dict[str, Any]:
    """Return the trace of all the cells of one end, or of a share if they are very many."""
    name, cells = end.some_cells(MAX_DOTS)
    dot = {"size": 4} if len(end.cells) < 200 else {"size": 1.5, "opacity": 0.25}
    marker = {"color": end.colour, **dot}
    return points(drawing, cells, name=name, mode="markers", marker=marker)


def shared_ruler(axis: Axis) -> dict[str, Any]:
    return {
        "title": {"text": as_text(axis.label)},
        "dtick": 1 if axis.cells <= _MOST_TICKS and not axis.unit else None,
        "zeroline": False,
    }


def shared_layout(drawing: Drawing) -> dict[str, Any]:
    bar = {
        "title": {"text": as_text(drawing.distance_name), "side": "top"},
        "orientation": "h",
        "thickness": 10,
        "lenmode": "pixels",
        "len": 260,  # fits the narrowest phone
        "yref": "container",
        "y": 0,
        "yanchor": "bottom",
        "ypad": 2,
    }
    if drawing.step_name == "minute" and drawing.farthest <= _MOST_TICKS:
        bar["dtick"] = 1  # Plotly would mark half minutes
    colours = distance_scale(drawing).colours
    scale = {"cmin": 0, "cmax": drawing.farthest or 1, "colorscale": colours, "colorbar": bar}
    return {"template": "none", "coloraxis": scale}
