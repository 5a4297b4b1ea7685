"""The Plotly figure for a notebook. It can run no script of ours, so its controls are Plotly's."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from voxpath.pictures import _plan, _solid
from voxpath.pictures._drawing import ROUTE_COLOUR, Drawing
from voxpath.pictures._plotly import as_text, coordinates, dots, points
from voxpath.pictures._stage import Indices
from voxpath.pictures._surface import SHADES, surface

MAX_STOPS = 500  # Plotly's slider has no keys, so a stop narrower than a pixel is out of reach
_POINTER = {"showarrow": True, "arrowhead": 2, "arrowcolor": "black", "ax": -40, "ay": -45}


def draw(drawing: Drawing) -> go.Figure:
    figure, notes, buttons = _flat_view(drawing) if drawing.stage.is_flat else _solid_view(drawing)
    path = "annotations" if drawing.stage.is_flat else "scene.annotations"
    labels = _labels(drawing)
    figure.layout[path] = labels
    if drawing.route is not None:
        # A click in the legend could hide the line but not its labels, so a button hides both.
        shown, hidden = (
            [{"visible": on}, {f"{path}[{at}].visible": on for at in range(len(labels))}]
            for on in (True, False)
        )
        route = [len(figure.data)]
        toggle = {"args": [*hidden, route], "args2": [*shown, route]}
        buttons.append({"label": "Hide the route", "method": "update", **toggle})
        line = {"color": ROUTE_COLOUR, "width": 3 if drawing.stage.is_flat else 6}
        style = {"name": "route", "mode": "lines", "line": line, "showlegend": False}
        figure.add_trace(points(drawing, drawing.broken_course, **style))
    figure.add_traces([dots(drawing, end) for end in drawing.ends])
    lines = [as_text(line) for line in (drawing.title, drawing.summary, *notes) if line]
    title = {"text": lines[0], "subtitle": {"text": "<br>".join(lines[1:])}}
    corner = {"type": "buttons", "active": -1, "x": 1, "xanchor": "right", "yanchor": "top"}
    figure.update_layout(
        height=700,
        margin_t=110,
        margin_b=figure.layout.margin.b + 80,
        title=title | {"y": 0.96, "yanchor": "top"},
        legend={"itemsizing": "constant", "orientation": "h", "y": 1, "yanchor": "bottom"},
        updatemenus=[
            corner | {"buttons": [button], "y": 1 - 0.08 * row}
            for row, button in enumerate(buttons)
        ],
    )
    if drawing.route is not None and drawing.route.steps:
        figure.update_layout(sliders=[_slider(drawing, f"{path}[0]")])
    return figure


def _flat_view(drawing: Drawing) -> tuple[go.Figure, list[str], list[dict[str, Any]]]:
    """Return the figure without its route, what a reader must be told, and any buttons."""
    figure = go.Figure(_plan.heat_maps(drawing), _plan.layout(drawing))
    _, row, column = drawing.stage.axes
    to_scale = (row.spacing / row.scale) / (column.spacing / column.scale)
    figure.update_xaxes(constrain="domain")
    figure.update_yaxes(constrain="domain", scaleanchor="x", scaleratio=to_scale)
    figure.update_layout(dragmode="pan", uirevision="keep the zoom", legend_itemclick=False)
    for name, colour in drawing.ground_legend.items():  # a heat map has no place in the legend
        swatch = {"color": colour, "symbol": "square", "size": 12}
        figure.add_scatter(x=[None], y=[None], name=name, mode="markers", marker=swatch)
    return figure, [_plan.note(drawing)], []


def _solid_view(drawing: Drawing) -> tuple[go.Figure, list[str], list[dict[str, Any]]]:
    """The shapes are see-through at first, since here the route cannot be drawn in front."""
    figure, solids = go.Figure(layout=_solid.layout(drawing)), _solid.solids(drawing)
    for solid in solids:
        look = {
            "opacity": min(solid.opacity, 1 / solid.blocks.layers),
            "visible": solid.is_shown or "legendonly",
            "legendgroup": solid.name,
        }
        for axis, style in enumerate(solid.styles):
            figure.add_trace(
                style | _faces(drawing, solid, axis) | look | {"showlegend": axis == 0}
            )
    traces, opacities = list(range(len(figure.data))), [trace.opacity for trace in figure.data]
    toggle = {"args": [{"opacity": 1}, traces], "args2": [{"opacity": opacities}, traces]}
    notes = [solid.note for solid in solids]
    return figure, notes, [{"label": "Solid", "method": "restyle", **toggle}]


def _faces(drawing: Drawing, solid: _solid.Solid, axis: int) -> dict[str, Any]:
    """Return the faces across one axis, as Plotly takes a mesh."""
    corners, triangles, shades = surface(solid.blocks, axis)
    faces = {name: at.astype(np.float32) for name, at in coordinates(drawing, corners).items()}
    faces |= dict(zip("ijk", triangles.T, strict=True))
    if solid.colour is None:
        faces["intensity"] = (shades - 1) * np.float32(drawing.farthest / (SHADES - 1))
    return faces


def _labels(drawing: Drawing) -> list[dict[str, Any]]:
    """Return the marker, if there is a route, and then the letters. They stay in front of rock."""

    def label(cell: Indices, text: str, colour: str, ink: str) -> dict[str, Any]:
        font = {"color": ink, "size": 14}
        return {**coordinates(drawing, cell), "text": text, "bgcolor": colour, "font": font}

    text = f"{drawing.step_name} 0"
    marker = [label(cell, text, "#ffc400", "black") | _POINTER for cell in drawing.course[:1]]
    aside = _POINTER | {"arrowhead": 0, "ax": 25, "ay": -25}  # so as not to hide a small pocket
    return marker + [
        label(cell, end.letter, end.colour, "white") | aside
        for end in drawing.ends
        for cell in end.lettered
    ]


def _slider(drawing: Drawing, marker_path: str) -> dict[str, Any]:
    cells, step_name = drawing.course, drawing.step_name

    def stop_at(step: int) -> dict[str, Any]:
        marker = {**coordinates(drawing, cells[step]), "text": f"{step_name} {step}"}
        changes = {f"{marker_path}.{key}": value for key, value in marker.items()}
        return {"label": str(step), "method": "relayout", "args": [changes]}

    steps = np.linspace(0, len(cells) - 1, min(len(cells), MAX_STOPS)).round().astype(int)
    return {
        "steps": [stop_at(step) for step in steps],
        "currentvalue": {"prefix": f"{step_name} "},
        "minorticklen": 0,
        "pad": {"l": 20, "r": 20, "b": 10, "t": 40 * drawing.stage.is_flat + 5},
    }
