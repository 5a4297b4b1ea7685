"""The Plotly view of a 2D grid: the route over the distance from the start."""

import math
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from voxpath.pictures._marks import dots, labels
from voxpath.pictures._scene import GROUND_COLOURS, ROUTE_COLOUR, Scene
from voxpath.pictures._stage import Indices

MARKER = "annotations[0]"
HINT = "Drag to move, scroll to zoom, and double-click to see it all."
MAX_CELLS = 1_500_000  # each adds about 7 bytes to the page


def draw_view(scene: Scene) -> tuple[go.Figure, list[str]]:
    """Return the flat view, with the marker as its first label, and what a reader must be told."""
    figure = go.Figure(layout=_layout(scene))
    _, down, across = scene.stage.names
    parts = [f"{down} %{{y}}", f"{across} %{{x}}"]
    where = ", ".join(parts[::-1] if scene.stage.is_turned else parts)

    def add_points(cells: Indices, **style: Any) -> None:
        hover = f"{where}<extra></extra>"
        figure.add_scatter(x=cells[:, 2], y=cells[:, 1], hovertemplate=hover, **style)

    stride = math.ceil(math.sqrt(scene.distances.size / MAX_CELLS))
    _add_cells(figure, scene, stride, where)
    if scene.route is not None:
        line = {"color": ROUTE_COLOUR, "width": 3}
        add_points(scene.waypoints, name="route", mode="lines", line=line)
    for end in scene.ends:
        cells, style = dots(end)
        add_points(cells, **style)
    for name, colour in scene.ground_legend.items():  # a heat map has no place in the legend
        swatch = {"color": colour, "symbol": "square", "size": 12}
        figure.add_scatter(x=[None], y=[None], name=name, mode="markers", marker=swatch)
    figure.update_layout(annotations=labels(scene))
    note = f"The grid is drawn coarser than it is, with one cell in {stride} along each side."
    return figure, [note] if stride > 1 else []


def _add_cells(figure: go.Figure, scene: Scene, stride: int, where: str) -> None:
    ground, distances = (both[0, ::stride, ::stride] for both in (scene.ground, scene.distances))
    placing = {"x0": (stride - 1) / 2, "y0": (stride - 1) / 2, "dx": stride, "dy": stride}
    colours = list(GROUND_COLOURS.values())
    figure.add_heatmap(
        z=ground, zmin=0, zmax=2, colorscale=colours, showscale=False, hoverinfo="skip", **placing
    )
    is_reached = np.isfinite(distances)
    figure.add_heatmap(
        z=np.where(is_reached, distances, np.nan),
        zmin=0,
        zmax=float(distances.max(where=is_reached, initial=0)) or 1,
        # The darkest blues are left out, as they look like rock.
        colorscale=sample_colorscale("YlGnBu", np.linspace(0.05, 0.7, 9).tolist()),
        colorbar={"title": {"text": scene.distance_name, "side": "right"}, "thickness": 14},
        hovertemplate=f"{where}: %{{z:.6~g}}<extra></extra>",
        hoverongaps=False,
        **placing,
    )


def _layout(scene: Scene) -> dict[str, Any]:
    (_, rows, columns), (_, height, width) = scene.stage.shape, scene.stage.spacing
    _, down, across = scene.stage.names

    def ruler(name: str, side: int) -> dict[str, Any]:
        plain = {"constrain": "domain", "showgrid": False, "zeroline": False, "automargin": True}
        return {"title": {"text": name}, "dtick": 1 if side <= 8 else None, **plain}

    to_scale = {"scaleanchor": "x", "scaleratio": height / width}
    return {
        "template": "none",
        "xaxis": ruler(across, columns) | {"range": [-0.5, columns - 0.5]},
        "yaxis": ruler(down, rows) | {"range": [rows - 0.5, -0.5], **to_scale},  # 0 is on top
        "dragmode": "pan",
        "uirevision": "keep the zoom",
        "margin": {"l": 60, "r": 20, "t": 50, "b": 50},
        "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom", "itemclick": False},
    }
