"""A Plotly view with its controls: as an HTML page in one file, or as a figure for a notebook."""

import html
import json
from importlib.resources import files
from pathlib import Path
from string import Template
from types import ModuleType
from typing import Any

import numpy as np
import plotly.graph_objects as go

from voxpath.pictures import _plan, _solid
from voxpath.pictures._marks import place
from voxpath.pictures._scene import Scene

MAX_STOPS = 500  # Plotly's slider has no keys, so a stop narrower than a pixel is out of reach
# Only these buttons, so that none offers to send the picture anywhere.
_BUTTONS = {
    _plan: ["toImage", "pan2d", "zoom2d", "resetScale2d"],
    _solid: ["toImage", "pan3d", "tableRotation", "resetCameraLastSave3d"],
}


def write(scene: Scene, path: Path) -> None:
    view = _view_for(scene)
    figure, notes = view.draw_view(scene)
    cells = [] if scene.route is None else scene.route.cells.tolist()
    # For each index of a cell: what it is called, and which of Plotly's coordinates it is.
    axes = list(zip(scene.stage.names, "zyx", strict=True))[-len(scene.grid.shape) :]
    template = Template(files(__package__).joinpath("page.html").read_text("utf-8"))
    page = template.substitute(
        title=html.escape(scene.title or "voxpath"),
        summary=html.escape(" ".join([scene.summary, *notes])),
        hint=view.HINT,
        hidden="" if len(cells) > 1 else "hidden",
        step_name=scene.step_name,
        cells=json.dumps(cells, separators=(",", ":")),
        axes=json.dumps(axes[::-1] if scene.stage.is_turned else axes),
        marker=view.MARKER,
        view=figure.to_html(
            full_html=False,
            include_plotlyjs=True,
            div_id="view",
            config={"displaylogo": False, "scrollZoom": True, "modeBarButtons": [_BUTTONS[view]]},
        ),
    )
    path.write_text(page, encoding="utf-8")


def draw(scene: Scene) -> go.Figure:
    """Return the whole picture as one figure, for a notebook."""
    figure, notes = _view_for(scene).draw_view(scene)
    lines = [_as_text(line) for line in (scene.title, scene.summary, *notes) if line]
    title = {"text": lines[0], "subtitle": {"text": "<br>".join(lines[1:])}}
    figure.update_layout(height=700, margin_t=110, title=title | {"y": 0.96, "yanchor": "top"})
    if scene.route is not None and scene.route.steps:
        figure.update_layout(sliders=[_slider(scene)])
    return figure


def _view_for(scene: Scene) -> ModuleType:
    return _plan if scene.stage.is_flat else _solid


def _as_text(line: str) -> str:
    """Plotly reads tags and entities in text, and TeX between dollar signs."""
    return html.escape(line, quote=False).replace("$", "&#36;")


def _slider(scene: Scene) -> dict[str, Any]:
    cells, step_name = scene.waypoints, scene.step_name

    def stop_at(step: int) -> dict[str, Any]:
        marker = {**place(scene, cells[step]), "text": f"{step_name} {step}"}
        changes = {f"{_view_for(scene).MARKER}.{key}": value for key, value in marker.items()}
        return {"label": str(step), "method": "relayout", "args": [changes]}

    steps = np.linspace(0, len(cells) - 1, min(len(cells), MAX_STOPS)).round().astype(int)
    return {
        "steps": [stop_at(step) for step in steps],
        "currentvalue": {"prefix": f"{step_name} "},
        "minorticklen": 0,
        "pad": {"l": 20, "r": 20, "b": 10, "t": 40 * scene.stage.is_flat + 20},
    }
