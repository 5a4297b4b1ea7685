"""The HTML page, in one file. This gathers what it shows; the scripts in scripts/ draw it."""

import base64
import html
import json
import zlib
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from voxpath.pictures import _plan, _solid
from voxpath.pictures._drawing import ROUTE_COLOUR, Drawing, End
from voxpath.pictures._plotly import dots
from voxpath.pictures._surface import SHADES

_MOST_POCKET_CELLS = 200  # a larger pocket shows without help
_SCRIPTS = ["plan", "blocks", "solid", "marks", "gestures", "player", "saving", "main"]


def write(drawing: Drawing, path: Path) -> None:
    folder, is_flat = files(__package__), drawing.stage.is_flat
    traces = _plan.heat_maps(drawing) if is_flat else []
    figure = go.Figure(traces, _plan.layout(drawing) if is_flat else _solid.layout(drawing))
    # The scripts take every gesture, and must know exactly where Plotly draws.
    figure.update_layout(dragmode=False, showlegend=False, margin_autoexpand=False)
    if not is_flat:
        figure.update_scenes(dragmode=False, hovermode=False, uirevision=None)
    page = Template(folder.joinpath("page.html").read_text("utf-8")).substitute(
        title=html.escape(drawing.title or "voxpath"),
        summary=html.escape(drawing.summary),
        plotly=get_plotlyjs(),
        figure=_for_script(figure.to_json()),
        picture=_for_script(json.dumps(_picture(drawing), separators=(",", ":"))),
        scripts="\n".join(
            folder.joinpath("scripts", f"{name}.js").read_text("utf-8") for name in _SCRIPTS
        ),
    )
    path.write_text(page, encoding="utf-8")


def _for_script(json_text: str) -> str:
    """Keep a name such as </script> from ending the script that holds it."""
    return json_text.replace("<", "\\u003c")


def _picture(drawing: Drawing) -> dict[str, Any]:
    """Return all that the scripts need. Cells and axes are by level, row and column."""
    stage, (cells, texts) = drawing.stage, drawing.numbers
    notes = [_plan.note(drawing)] if stage.is_flat else []
    if drawing.is_numbered and not drawing.can_be_numbered:
        notes.append("There are too many cells to number, so only colour shows the distance.")
    is_tiny_pocket = drawing.is_trapped and np.count_nonzero(drawing.reached) <= _MOST_POCKET_CELLS
    return {
        "title": drawing.title or "voxpath",
        "summary": drawing.summary,
        "notes": notes,
        "isFlat": stage.is_flat,
        "axes": [
            {
                "name": axis.name,
                "cells": axis.cells,
                "spacing": axis.spacing,
                "scale": axis.scale,
                "sign": axis.sign,
            }
            for axis in stage.axes
        ],
        "fileOrder": stage.file_order,
        "stepName": drawing.step_name,
        "route": drawing.course.tolist(),
        "routeColour": ROUTE_COLOUR,
        "ends": [_end(drawing, end) for end in drawing.ends if len(end.cells)],
        "numbers": {"cells": cells, "texts": texts},
        "pocket": np.argwhere(drawing.reached).tolist() if is_tiny_pocket else [],
        "grounds": drawing.ground_legend if stage.is_flat else {},
        "solids": [] if stage.is_flat else [_packed(solid) for solid in _solid.solids(drawing)],
        "shadeLength": drawing.farthest / (SHADES - 1),
        "firstAngles": {"turn": _solid.first_turn(drawing), "tilt": _solid.TILT},
    }


def _end(drawing: Drawing, end: End) -> dict[str, Any]:
    trace = dots(drawing, end)
    return {
        "name": trace["name"],
        "letter": end.letter,
        "colour": end.colour,
        "lettered": end.lettered.tolist(),
        "isOnRoute": drawing.route is not None and (end.name != "exit" or drawing.arrives),
        "dots": trace if len(end.cells) > len(end.lettered) else None,
    }


def _packed(solid: _solid.Solid) -> dict[str, Any]:
    shades, first, last, side = solid.blocks
    return {
        "name": solid.name,
        "note": solid.note,
        "colour": solid.colour,
        "isShown": solid.is_shown,
        "opacity": solid.opacity,
        "styles": solid.styles,
        "first": first.tolist(),
        "last": last.tolist(),
        "side": side,
        "shape": shades.shape,
        "packed": base64.b64encode(zlib.compress(shades.tobytes())).decode(),
    }
