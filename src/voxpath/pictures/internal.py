"""Pictures for the command line, which also needs the route in each for its exit status."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from voxpath._extras import require
from voxpath.formats import Frame
from voxpath.formats.outcome import Bounds, Outcome
from voxpath.formats.volumes.dungeon import letters_of
from voxpath.grid import Grid
from voxpath.grid.selection import Cells
from voxpath.judge import Dungeon
from voxpath.pictures import _terminal
from voxpath.pictures._scene import UNBOUNDED, Scene, search
from voxpath.pictures._stage import Stage

__all__ = ["draw_dungeon", "search", "text_and_outcome", "writer_for"]


def text_and_outcome(
    grid: Grid,
    start: Cells,
    goal: Cells | None,
    width: int,
    colour: bool,
    bounds: Bounds = UNBOUNDED,
    frame: Frame | None = None,
    is_numbered: bool = False,
) -> tuple[str, Outcome]:
    layout = _terminal.lay_out(Stage.of(grid, frame), width)  # first, since it may refuse the grid
    scene = search(grid, start, goal, bounds=bounds, frame=frame, is_numbered=is_numbered)
    return _terminal.draw(scene, layout, colour), scene.outcome


def draw_dungeon(dungeon: Dungeon, width: int, colour: bool) -> str:
    letters = letters_of(dungeon)
    rock, start, goal = (letters == letter for letter in b"#SE")
    return text_and_outcome(Grid(~rock), start, goal, width, colour)[0]


def writer_for(suffix: str) -> Callable[[Scene, Path], None]:
    """Return what writes this kind of picture. A bad suffix or a missing extra is found here."""
    if suffix.lower() == ".png":
        require("matplotlib")
        from voxpath.pictures import _figure

        return _figure.write
    if suffix.lower() == ".html":
        require("plotly")
        from voxpath.pictures import _page

        return _page.write
    raise ValueError(f"a picture's name must end in .png or .html, not {suffix!r}")
