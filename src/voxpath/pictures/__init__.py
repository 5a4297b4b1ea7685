"""A grid and its shortest route as terminal text, a Matplotlib figure or a Plotly one.

`start` and `goal` are whatever `Grid.route` takes. Each picture costs one search of
everything that the start can reach.
"""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from voxpath._extras import require
from voxpath.pictures import _terminal
from voxpath.pictures._scene import Cells, Scene, search

if TYPE_CHECKING:
    import matplotlib.figure
    import plotly.graph_objects

    from voxpath.grid import Grid
    from voxpath.results import Route

__all__ = ["figure", "interactive", "text"]


def text(grid: Grid, start: Cells, goal: Cells, *, width: int = 80, colour: bool = False) -> str:
    """Return the levels side by side, with the route as arrows and a legend.

    Raises ValueError for a grid that is too large for a terminal `width` characters wide.
    """
    return _draw_text(grid, start, goal, width, colour)[0]


def figure(grid: Grid, start: Cells, goal: Cells, *, title: str = "") -> matplotlib.figure.Figure:
    """Return the route over the distance from the start: by level, or sliced if large."""
    require("matplotlib")
    from voxpath.pictures import _flat

    return _flat.draw(search(grid, start, goal, title))


def interactive(
    grid: Grid, start: Cells, goal: Cells, *, title: str = ""
) -> plotly.graph_objects.Figure:
    """Return the route inside see-through rock, to turn, zoom and step along."""
    require("plotly")
    from voxpath.pictures import _solid

    return _solid.draw(search(grid, start, goal, title))


def _draw_text(
    grid: Grid, start: Cells, goal: Cells, width: int, colour: bool
) -> tuple[str, Route | None]:
    """Return the terminal picture and the route in it."""
    layout = _terminal.lay_out(grid, width)
    scene = search(grid, start, goal)
    return _terminal.draw(scene, layout, colour), scene.route


def _saver(suffix: str) -> Callable[[Path, Grid, Cells, Cells, str], Route | None]:
    """Return a function that writes this kind of picture and returns its route.

    It is a step of its own so that a bad suffix or a missing extra is found before any work.
    """
    write = _writer(suffix)

    def save(path: Path, grid: Grid, start: Cells, goal: Cells, title: str) -> Route | None:
        scene = search(grid, start, goal, title)
        write(scene, path)
        return scene.route

    return save


def _writer(suffix: str) -> Callable[[Scene, Path], None]:
    if suffix.lower() == ".png":
        require("matplotlib")
        from voxpath.pictures import _flat

        return _flat.write
    if suffix.lower() == ".html":
        require("plotly")
        from voxpath.pictures import _page

        return _page.write
    raise ValueError(f"a picture's name must end in .png or .html, not {suffix!r}")
