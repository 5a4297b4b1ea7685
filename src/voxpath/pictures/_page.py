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
from numpy.typing import NDArray

from voxpath._messages import shape_text
from voxpath.grid import Walk
from voxpath.pictures import _codes
from voxpath.pictures._drawing import ROUTE_COLOUR, Drawing, End
from voxpath.pictures._shapes import TILT, first_turn

_MOST_POCKET_CELLS = 200  # a larger pocket shows without help
_MOST_DOTS = 1_500
_MOST_VALUES = 1_500_000  # each adds up to 5 bytes to the page
_SCRIPTS = [
    *("basics", "view", "route", "shaders", "solid", "plan", "labels", "rulers", "marks"),
    *("chart", "player", "gestures", "key", "saving", "main"),
]


def write(drawing: Drawing, path: Path) -> None:
    folder = files(__package__)
    page = Template(folder.joinpath("page.html").read_text("utf-8")).substitute(
        title=html.escape(drawing.title or "voxpath"),
        summary=html.escape(drawing.summary),
        # A name such as </script> must not end the script that holds it.
        picture=json.dumps(_picture(drawing), separators=(",", ":")).replace("<", "\\u003c"),
        scripts="\n".join(
            folder.joinpath("scripts", f"{name}.js").read_text("utf-8") for name in _SCRIPTS
        ),
    )
    path.write_text(page, encoding="utf-8")


def _picture(drawing: Drawing) -> dict[str, Any]:
    """Return all that the scripts need. Cells and axes are by level, row and column."""
    stage, (cells, texts), sides = drawing.stage, drawing.numbers, _codes.block_sides(drawing)
    notes = []
    if max(sides) > 1:
        block = shape_text(sides[axis] for axis in stage.file_order)
        notes.append(f"The grid is drawn coarser than it is, in blocks of {block} cells.")
    if drawing.is_numbered and not drawing.can_be_numbered:
        notes.append("There are too many cells to number, so only colour shows the distance.")
    is_tiny_pocket = drawing.is_trapped and np.count_nonzero(drawing.reached) <= _MOST_POCKET_CELLS
    has_values = stage.is_flat and max(sides) == 1 and drawing.passable.size <= _MOST_VALUES
    return {
        "title": drawing.title or "voxpath",
        "summary": drawing.summary,
        "notes": notes,
        "isFlat": stage.is_flat,
        "isDungeon": stage.is_dungeon,
        "isWalked": isinstance(drawing.grid.moves, Walk),
        "unit": stage.unit,
        "axes": [
            {
                "name": axis.name,
                "indexName": axis.index_name,
                "label": axis.label,
                "cells": axis.cells,
                "spacing": axis.spacing,
                "scale": axis.scale,
                "sign": axis.sign,
                "blockSide": side,
            }
            for axis, side in zip(stage.axes, sides, strict=True)
        ],
        "fileOrder": stage.file_order,
        "firstAngles": {"turn": first_turn(drawing), "tilt": TILT},
        "shades": [_codes.FIRST_SHADE, _codes.LAST_SHADE],
        "codings": [_coding(coding, has_values) for coding in _codes.codings(drawing)],
        "stepName": drawing.step_name,
        "route": _route(drawing),
        "ends": [_end(end) for end in drawing.ends if len(end.cells)],
        "numbers": {"cells": cells, "texts": texts},
        "pocket": np.argwhere(drawing.reached).tolist() if is_tiny_pocket else [],
    }


def _coding(coding: _codes.Coding, has_values: bool) -> dict[str, Any]:
    """With its values, a flat page can name the one under the mouse."""
    name, colours, low, high, is_log = coding.scale
    with np.errstate(over="ignore"):  # the cost of rock may be anything
        values = _packed(coding.values.astype("<f4")) if has_values else None
    return {
        "name": coding.name,
        "scale": {"name": name, "colours": colours, "low": low, "high": high, "isLog": is_log},
        "parts": [part._asdict() for part in coding.parts],
        "codes": _packed(coding.codes),
        "values": values,
    }


def _route(drawing: Drawing) -> dict[str, Any]:
    """Return points, of which each is joined to the next unless it is among the gaps."""
    line, profile = drawing.route, None
    if line is not None and line.radius is not None and np.isfinite(line.radius).all():
        along, radius = line.along.tolist(), line.radius.tolist()
        profile = {"along": along, "radius": radius, "narrowest": line.narrowest}
    return {
        "colour": ROUTE_COLOUR,
        "points": drawing.course.tolist(),
        "gaps": drawing.gaps.tolist(),
        "stops": _stops(drawing),
        "links": np.stack(drawing.link_ends, axis=1).tolist(),
        "profile": profile,
    }


def _stops(drawing: Drawing) -> list[int]:
    """Return the point at which each step ends. A walker's corners and seams lie between."""
    if drawing.route is None or drawing.route.legs is None:
        return list(range(len(drawing.course)))
    points, stops, at = drawing.waypoints.tolist(), [], 0
    for cell in drawing.stage.cells(drawing.route.cells).tolist():
        at = points.index(cell, at)
        stops.append(at)
    return stops


def _end(end: End) -> dict[str, Any]:
    name, dots = end.some_cells(_MOST_DOTS)
    return {
        "name": name,
        "letter": end.letter,
        "colour": end.colour,
        "lettered": end.lettered.tolist(),
        "dots": dots.tolist() if len(end.cells) > len(end.lettered) else [],
    }


def _packed(values: NDArray[Any]) -> str:
    return base64.b64encode(zlib.compress(values.tobytes())).decode()
