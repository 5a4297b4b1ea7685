"""What the page and the Plotly figure share in 3D: which shapes show at first, and from where."""

import math

import numpy as np

from voxpath.grid import Walk
from voxpath.pictures._drawing import Drawing

ROCK, WITHIN_REACH, OUT_OF_REACH = "rock", "space within reach", "space out of reach"
SOLID_COLOURS = {ROCK: "#a39684", WITHIN_REACH: None, OUT_OF_REACH: "#d4d4d4"}
TILT = 0.5  # how far the eye looks down at first, in radians
FAINT = 0.15  # the opacity of a shape that must hide nothing


def first_shapes(drawing: Drawing) -> dict[str, float]:
    """Return the opacity of each shape that has cells, which is 0 if it is not shown.

    Only the smaller of rock and open space is shown, since the other would hide it. A walker's
    picture is of its ground, and of where it can stand.
    """
    open_count, reached = np.count_nonzero(drawing.passable), np.count_nonzero(drawing.reached)
    rock, unreached = drawing.passable.size - open_count, open_count - reached
    is_walked = isinstance(drawing.grid.moves, Walk)
    shows_rock = is_walked or rock < open_count
    shows_reach = is_walked or drawing.is_trapped or not shows_rock or not drawing.has_goal
    # Nothing may hide what a trapped start reaches, and the route matters more than other space.
    is_unreached_faint = drawing.is_trapped or unreached > reached
    shapes = {
        ROCK: (rock, shows_rock * (FAINT if drawing.is_trapped else 1)),
        WITHIN_REACH: (reached, shows_reach),
        OUT_OF_REACH: (unreached, (not shows_rock) * (FAINT if is_unreached_faint else 1)),
    }
    return {name: float(opacity) for name, (cells, opacity) in shapes.items() if cells}


def first_turn(drawing: Drawing) -> float:
    """Return where the eye is at first, in radians from the front. A body faces the back."""
    return 0.5 + math.pi * drawing.stage.frame.is_anatomical
