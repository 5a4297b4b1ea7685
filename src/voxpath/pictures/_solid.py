"""The Plotly view of a 3D grid: the route inside see-through rock."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from voxpath.pictures._marks import dots, labels
from voxpath.pictures._scene import ROUTE_COLOUR, Scene
from voxpath.pictures._stage import Indices
from voxpath.pictures._surface import Mask, surface

MARKER = "scene.annotations[0]"
HINT = "Drag to turn, scroll to zoom, and click a name in the legend to hide it."
MAX_TINTED_CELLS = 1_000  # in a larger grid, tinted passages would hide the route
MARGIN = 0.01  # faces that lie on the very edge of an axis are drawn with holes
_HOVER = "level %{z}, row %{y}, column %{x}<extra></extra>"


def draw_view(scene: Scene) -> tuple[go.Figure, list[str]]:
    """Return the 3D view, with the marker as its first label, and what a reader must be told."""
    figure = go.Figure(layout=_layout(scene))
    is_tinted = not scene.outcome.arrives or scene.distances.size <= MAX_TINTED_CELLS
    notes = _add_solid(figure, ~scene.passable, "rock", "#a39684", 0.2 if is_tinted else 0.5)
    if is_tinted:
        reached = np.isfinite(scene.distances)
        notes += _add_solid(figure, reached, "space within reach", "#38b0f8", 0.5)
    if scene.route is not None:
        cells = scene.waypoints
        line = {"color": ROUTE_COLOUR, "width": 8 if len(cells) < 500 else 4}
        figure.add_trace(_points(cells, name="route", mode="lines", line=line))
    for end in scene.ends:
        cells, style = dots(end)
        figure.add_trace(_points(cells, **style))
    figure.update_scenes(annotations=labels(scene))
    return figure, notes


def _coordinates(cells: NDArray[Any]) -> dict[str, NDArray[np.float32]]:
    """Stack the levels upwards."""
    return dict(zip("zyx", cells.T.astype(np.float32), strict=True))


def _points(cells: Indices, **style: Any) -> go.Scatter3d:
    return go.Scatter3d(**_coordinates(cells), hovertemplate=_HOVER, **style)


def _add_solid(figure: go.Figure, mask: Mask, name: str, colour: str, haze: float) -> list[str]:
    if not mask.any():
        return []
    corners, triangles, block, layers = surface(mask)
    figure.add_mesh3d(
        **_coordinates(corners),
        **dict(zip("ijk", triangles.T, strict=True)),
        name=name,
        color=colour,
        opacity=haze / layers,  # so that the route shows however deep it lies
        flatshading=True,
        lighting={"ambient": 0.75, "diffuse": 0.6, "specular": 0, "facenormalsepsilon": 0},
        hoverinfo="skip",
        showlegend=True,
    )
    note = f"The {name} is drawn coarser than it is, in blocks of {block} cells a side."
    return [note] if block > 1 else []


def _layout(scene: Scene) -> dict[str, Any]:
    sides = np.multiply(scene.grid.shape, scene.grid.spacing)
    view: dict[str, Any] = {
        "aspectmode": "manual",
        "aspectratio": dict(zip("zyx", 1.7 * sides / np.linalg.norm(sides), strict=True)),
        "camera": {"eye": {"x": 0.95, "y": -1.7, "z": 0.9}, "center": {"z": -0.17}},
        "uirevision": "keep the camera",
    }
    for letter, name, side in zip("zyx", scene.stage.names, scene.grid.shape, strict=True):
        ends = [-0.5 - MARGIN * side, side - 0.5 + MARGIN * side]
        view[f"{letter}axis"] = {
            "title": {"text": name},
            "range": ends[::-1] if name == "row" else ends,  # seen from above, row 0 is on top
            "dtick": 1 if side <= 8 else None,
            "gridcolor": "#e4e4e4",
            "zeroline": False,
            "showspikes": False,
        }
    return {
        "template": "none",
        "scene": view,
        "margin": dict.fromkeys("lrtb", 0),
        "legend": {"x": 0.01, "y": 0.98, "itemsizing": "constant"},
    }
