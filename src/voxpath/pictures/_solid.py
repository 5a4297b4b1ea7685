"""The Plotly view of a 3D grid: its box, and the solid shapes that may stand in it."""

import math
from typing import Any, NamedTuple

import numpy as np

from voxpath.pictures._drawing import Drawing
from voxpath.pictures._plotly import shared_layout, shared_ruler
from voxpath.pictures._shapes import (
    ROCK,
    SOLID_COLOURS,
    TILT,
    WITHIN_REACH,
    first_shapes,
    first_turn,
)
from voxpath.pictures._surface import Blocks, blocks_of

MARGIN = 0.01  # faces that lie on the very edge of an axis are drawn with holes
# Of the faces across each axis. Plotly's own lighting goes wrong where an axis is reversed.
_BRIGHTNESS = (1, 0.85, 0.68)


class Solid(NamedTuple):
    name: str
    blocks: Blocks
    colour: str | None  # or else it is coloured by distance
    is_shown: bool
    opacity: float

    @property
    def note(self) -> str:
        """What a reader must be told while it is shown."""
        side = self.blocks.side
        note = f"The {self.name} is drawn coarser than it is, in blocks of {side} cells a side."
        return note if side > 1 else ""

    @property
    def styles(self) -> list[dict[str, Any]]:
        """A trace for the faces across each axis, as yet without those."""
        by_distance = {"coloraxis": "coloraxis", "intensitymode": "cell"}
        style: dict[str, Any] = {"type": "mesh3d", "name": self.name, "hoverinfo": "skip"}
        style |= {"color": self.colour} if self.colour else by_distance
        return [
            # Without a uid, Plotly would reuse another shape's mesh, colours and all.
            style
            | {
                "lighting": {"ambient": light, "diffuse": 0, "specular": 0},
                "uid": f"{self.name.replace(' ', '')}{axis}",
            }
            for axis, light in enumerate(_BRIGHTNESS)
        ]


def solids(drawing: Drawing) -> list[Solid]:
    found = []
    for name, opacity in first_shapes(drawing).items():
        if name == ROCK:
            blocks = blocks_of(~drawing.passable)
        elif name == WITHIN_REACH:
            blocks = blocks_of(drawing.reached, drawing.distances, drawing.farthest or 1)
        else:
            blocks = blocks_of(drawing.passable & ~drawing.reached)
        found.append(Solid(name, blocks, SOLID_COLOURS[name], opacity > 0, opacity or 1))
    return found


def layout(drawing: Drawing) -> dict[str, Any]:
    sides = np.multiply(drawing.stage.shape, drawing.stage.spacing)
    turn, distance = first_turn(drawing), 2.4
    eye = math.cos(TILT) * math.sin(turn), -math.cos(TILT) * math.cos(turn), math.sin(TILT)
    view: dict[str, Any] = {
        "aspectmode": "manual",
        "aspectratio": dict(zip("zyx", (1.7 * sides / math.hypot(*sides)).tolist(), strict=True)),
        "camera": {"eye": {letter: distance * at for letter, at in zip("xyz", eye, strict=True)}},
        "uirevision": "keep the camera",
    }
    for letter, axis in zip("zyx", drawing.stage.axes, strict=True):
        room = 0.5 + MARGIN * axis.cells
        ends = [-room * axis.scale, (axis.cells - 1 + room) * axis.scale][:: axis.sign]
        view[f"{letter}axis"] = shared_ruler(axis) | {
            "range": ends[::-1] if letter == "y" else ends,  # Plotly's y runs backwards
            "gridcolor": "#e4e4e4",
            "showspikes": False,
        }
    return shared_layout(drawing) | {"scene": view, "margin": {"l": 0, "r": 0, "t": 0, "b": 60}}
