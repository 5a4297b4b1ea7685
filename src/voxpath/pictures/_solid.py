"""The Plotly picture: the route inside see-through rock, with a marker to move along it."""

import html
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from voxpath.pictures._scene import AXES, ROUTE_COLOUR, End, Indices, Scene
from voxpath.pictures._surface import Mask, surface

MAX_STOPS = 500  # Plotly's slider has no keys, so a stop narrower than a pixel is out of reach
MAX_DOTS = 10_000
MAX_TINTED_CELLS = 1_000  # in a larger grid, tinted passages would hide the route
MARGIN = 0.01  # faces that lie on the very edge of an axis are drawn with holes
_POINTER = {"showarrow": True, "arrowhead": 2, "arrowcolor": "black", "ax": -40, "ay": -45}
_HOVER = "level %{z}, row %{y}, column %{x}<extra></extra>"


def draw(scene: Scene) -> go.Figure:
    """Return the whole picture as one figure, for a notebook."""
    figure, notes = draw_view(scene)
    lines = [_as_text(line) for line in (scene.title, scene.summary, *notes) if line]
    title = {"text": lines[0], "subtitle": {"text": "<br>".join(lines[1:])}}
    figure.update_layout(height=700, margin_t=110, title=title | {"y": 0.96, "yanchor": "top"})
    if scene.route is not None and scene.route.steps:
        slider = _slider(scene.route.cells, scene.step_name)
        figure.update_layout(sliders=[slider])
    return figure


def draw_view(scene: Scene) -> tuple[go.Figure, list[str]]:
    """Return the 3D view, with the marker as its first label, and what a reader must be told."""
    figure = go.Figure(layout=_layout(scene))
    is_tinted = scene.route is None or scene.distances.size <= MAX_TINTED_CELLS
    notes = _add_solid(figure, ~scene.passable, "rock", "#a39684", 0.2 if is_tinted else 0.5)
    if is_tinted:
        reached = np.isfinite(scene.distances)
        notes += _add_solid(figure, reached, "space within reach", "#38b0f8", 0.5)
    labels = []
    if scene.route is not None:
        cells = scene.route.cells
        line = {"color": ROUTE_COLOUR, "width": 8 if len(cells) < 500 else 4}
        figure.add_trace(_points(cells, name="route", mode="lines", line=line))
        labels.append(_label(cells[0], f"{scene.step_name} 0", "#ffc400", "black") | _POINTER)
    for end in scene.ends:
        _add_dots(figure, end)
        labels += [_label(cell, end.letter, end.colour, "white") for cell in end.lettered]
    figure.update_scenes(annotations=labels)
    return figure, notes


def _as_text(line: str) -> str:
    """Plotly reads tags and entities in text, and TeX between dollar signs."""
    return html.escape(line, quote=False).replace("$", "&#36;")


def _coordinates(cells: NDArray[Any]) -> dict[str, NDArray[np.float32]]:
    """Stack the levels upwards."""
    return dict(zip("zyx", cells.T.astype(np.float32), strict=True))


def _points(cells: Indices, **style: Any) -> go.Scatter3d:
    return go.Scatter3d(**_coordinates(cells), hovertemplate=_HOVER, **style)


def _label(cell: Indices, text: str, colour: str, ink: str) -> dict[str, Any]:
    """Unlike a point, a label stays in front of the rock."""
    return {
        **dict(zip("zyx", cell.tolist(), strict=True)),
        "text": text,
        "bgcolor": colour,
        "borderpad": 3,
        "font": {"color": ink, "size": 14},
        "showarrow": False,
    }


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


def _add_dots(figure: go.Figure, end: End) -> None:
    stride = len(end.cells) // MAX_DOTS + 1
    name = f"possible {end.name}s" if len(end.cells) > 1 else end.name
    name += f" (1 in {stride})" if stride > 1 else ""
    dot = {"size": 4} if len(end.cells) < 200 else {"size": 1.5, "opacity": 0.25}
    marker = {"color": end.colour, **dot}
    figure.add_trace(_points(end.cells[::stride], name=name, mode="markers", marker=marker))


def _layout(scene: Scene) -> dict[str, Any]:
    sides = np.multiply(scene.grid.shape, scene.grid.spacing)
    view: dict[str, Any] = {
        "aspectmode": "manual",
        "aspectratio": dict(zip("zyx", 1.7 * sides / np.linalg.norm(sides), strict=True)),
        "camera": {"eye": {"x": 0.95, "y": -1.7, "z": 0.9}, "center": {"z": -0.17}},
        "uirevision": "keep the camera",
    }
    for letter, name, side in zip("zyx", AXES, scene.grid.shape, strict=True):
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


def _slider(cells: Indices, step_name: str) -> dict[str, Any]:
    def stop_at(step: int) -> dict[str, Any]:
        marker = dict(zip("zyx", cells[step].tolist(), strict=True), text=f"{step_name} {step}")
        changes = {f"scene.annotations[0].{key}": value for key, value in marker.items()}
        return {"label": str(step), "method": "relayout", "args": [changes]}

    steps = np.linspace(0, len(cells) - 1, min(len(cells), MAX_STOPS)).round().astype(int)
    return {
        "steps": [stop_at(step) for step in steps],
        "currentvalue": {"prefix": f"{step_name} "},
        "minorticklen": 0,
        "pad": {"l": 20, "r": 20, "b": 10},
    }
