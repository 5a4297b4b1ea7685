"""A grid and its shortest route as terminal text, a Matplotlib figure or a Plotly one.

`start` and `goal` are whatever `Grid.route` takes. Each picture costs that search, and one of
everything that the start can reach. A 2D grid is drawn flat, with its first index running down.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from voxpath._extras import require
from voxpath.grid import Grid
from voxpath.grid.selection import Cells
from voxpath.pictures import internal
from voxpath.pictures._scene import search

if TYPE_CHECKING:
    import matplotlib.figure
    import plotly.graph_objects

__all__ = ["figure", "interactive", "text"]


def text(grid: Grid, start: Cells, goal: Cells, *, width: int = 80, colour: bool = False) -> str:
    """Return the levels side by side, with the route as arrows and a legend.

    Raises ValueError for a grid that is too large for a terminal `width` characters wide.
    """
    return internal.text_and_outcome(grid, start, goal, width, colour)[0]


def figure(grid: Grid, start: Cells, goal: Cells, *, title: str = "") -> matplotlib.figure.Figure:
    """Return the route over the distance from the start: by level, or sliced if large."""
    require("matplotlib")
    from voxpath.pictures import _figure

    return _figure.draw(search(grid, start, goal, title))


def interactive(
    grid: Grid, start: Cells, goal: Cells, *, title: str = ""
) -> plotly.graph_objects.Figure:
    """Return the route among see-through shapes, to turn, zoom and step along; in 2D, flat."""
    require("plotly")
    from voxpath.pictures import _notebook

    return _notebook.draw(search(grid, start, goal, title))
