"""A grid and its shortest route as terminal text, a Matplotlib figure, a Plotly one or a file.

`grid` is a `Loaded`, whose axes, unit and way up the picture takes, or a bare `Grid`. `start` and
`goal` are whatever its `route` takes. Each picture also searches all that the start can reach.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from voxpath._extras import require
from voxpath._lazy import imported
from voxpath.formats.faults import naming_file
from voxpath.formats.outputs.whole_file import whole_file
from voxpath.formats.volume import FilePath
from voxpath.grid import Grid
from voxpath.grid.selection import Cells
from voxpath.pictures import _terminal
from voxpath.pictures._searching import Options, drawing_of, stage_of
from voxpath.scene import Loaded

if TYPE_CHECKING:
    import matplotlib.figure
    import plotly.graph_objects

__all__ = ["check_output", "figure", "interactive", "save", "text"]

# By suffix: the module that writes it, and any library which that needs.
_FORMATS = {".png": ("_figure", "matplotlib"), ".html": ("_page", None)}


def text(
    grid: Grid | Loaded,
    start: Cells | None = None,
    goal: Cells | None = None,
    *,
    width: int = 80,
    colour: bool = False,
    **options: Unpack[Options],
) -> str:
    """Return the levels side by side, with the route as arrows and a legend.

    Raises ValueError for a grid that is too large for a terminal `width` characters wide.
    """
    layout = _terminal.lay_out(stage_of(grid), width)  # first, since it may refuse the grid
    return _terminal.draw(drawing_of(grid, start, goal, **options), layout, colour)


def figure(
    grid: Grid | Loaded,
    start: Cells | None = None,
    goal: Cells | None = None,
    **options: Unpack[Options],
) -> matplotlib.figure.Figure:
    """Return the route over the distance from the start: by level, or sliced if large."""
    require("matplotlib")
    return imported(f"{__name__}._figure").draw(  # type: ignore[no-any-return]
        drawing_of(grid, start, goal, **options)
    )


def interactive(
    grid: Grid | Loaded,
    start: Cells | None = None,
    goal: Cells | None = None,
    **options: Unpack[Options],
) -> plotly.graph_objects.Figure:
    """Return the route among see-through shapes, to turn, zoom and step along; in 2D, flat."""
    require("plotly")
    return imported(f"{__name__}._notebook").draw(drawing_of(grid, start, goal, **options))


def save(
    grid: Grid | Loaded,
    start: Cells | None = None,
    goal: Cells | None = None,
    *,
    path: FilePath,
    **options: Unpack[Options],
) -> None:
    """Write the figure as a `.png`, or a page to turn and cut as `.html`."""
    writer = _writer_for(path)
    with whole_file(path, grid.files if isinstance(grid, Loaded) else ()) as draft:
        writer.write(drawing_of(grid, start, goal, **options), draft)


def check_output(path: FilePath, inputs: Iterable[FilePath]) -> None:
    """Refuse now what `save` would refuse."""
    _writer_for(path)
    with whole_file(path, inputs):
        pass


def _writer_for(path: FilePath) -> Any:
    with naming_file(os.fspath(path)):
        if (suffix := Path(path).suffix).lower() not in _FORMATS:
            raise ValueError(f"a picture's name must end in .png or .html, not {suffix!r}")
        module, library = _FORMATS[suffix.lower()]
        if library:
            require(library)
    return imported(f"{__name__}.{module}")
