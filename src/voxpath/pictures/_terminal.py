"""The terminal picture: levels side by side, the route as arrows, and a legend."""

from __future__ import annotations

import math
import re
import textwrap
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import click
import numpy as np
from numpy.typing import NDArray

from voxpath._messages import shape_text, worded
from voxpath.grid.wrapping import shorter_offsets
from voxpath.pictures._drawing import Drawing, written_distances
from voxpath.pictures._stage import Indices, Stage

ROCK, OPEN, TOO_NEAR, REACHED, UP, DOWN, JUMP = "█·▒░▲▼*"
ARROWS = ("↖↑↗", "← →", "↙↓↘")  # by the change of row, then of column
GAP = "  "  # between levels
LEGEND_GAP = "   "
MAX_LINES = 1_200  # a 30³ dungeon takes 990 with one level across
ALWAYS_DRAWN_COLUMNS = 30

# Each group of symbols, its colour, and whether it is bold.
_STYLES = [
    (ROCK + OPEN + TOO_NEAR, "bright_black", None),
    (REACHED, "bright_blue", None),
    ("".join(ARROWS).replace(" ", ""), "bright_red", True),
    (UP + DOWN + JUMP + "X", "yellow", True),
    ("Ss@", "green", True),
    ("Ee", "magenta", True),
]
_PAINT = {
    ord(symbol): click.style(symbol, colour, bold=bold)
    for symbols, colour, bold in _STYLES
    for symbol in symbols
}
_MEANINGS = {
    "S": "start",
    "E": "exit",
    "@": "start and exit",
    "X": "stops short",
    "s": "other start",
    "e": "other exit",
    UP: "",  # the stage has the words for these two
    DOWN: "",
    JUMP: "a leap or a link from here",
    REACHED: "reached from the start",
    OPEN: "open",
    TOO_NEAR: "too near rock",
    ROCK: "rock",
}


class Layout(NamedTuple):
    """Widths in characters, and how many levels go side by side."""

    page: int
    margin: int
    cell: int
    panel: int
    across: int

    @classmethod
    def of(cls, stage: Stage, page: int, cell: int) -> Layout:
        levels, rows, columns = stage.shape
        margin = len(f"{rows - 1} ")
        panel = max(columns * cell, len(f"{stage.axes[0].name} {levels - 1}"))
        return cls(page, margin, cell, panel, (page - margin + len(GAP)) // (panel + len(GAP)))

    def joined(self, panels: list[str]) -> str:
        return GAP.join(panel.ljust(self.panel) for panel in panels).rstrip()


def lay_out(stage: Stage, width: int) -> Layout:
    """Fit the levels to the width, or raise ValueError if they cannot be."""
    levels, rows, columns = stage.shape
    # Two characters make a cell square, and leave room for a diagonal change of level.
    layout = Layout.of(stage, width, 2)
    if layout.across < (min(levels, 2) if stage.grid.neighbours == 6 else 1):
        layout = Layout.of(stage, width, 1)
    if layout.across < 1 and columns <= ALWAYS_DRAWN_COLUMNS:
        layout = layout._replace(across=1)
    level_lines = rows + 3  # with its name, its ruler and a blank line
    if layout.across < 1 or math.ceil(levels / layout.across) * level_lines > MAX_LINES:
        raise ValueError(
            f"a grid of {shape_text(stage.grid.shape)} cells is too large for this terminal; "
            "draw it with " + worded("-o FILE.png or -o FILE.html", "`figure` or `interactive`")
        )
    return layout


def draw(drawing: Drawing, layout: Layout, colour: bool) -> str:
    stage = drawing.stage
    levels = range(stage.shape[0])
    rows, columns = (range(axis.cells)[:: axis.sign] for axis in stage.axes[1:])
    strip = len(columns)
    if drawing.is_numbered:
        symbols = _numbered_symbols(drawing)
        layout = Layout.of(stage, layout.page, len(symbols.flat[0]))
        if layout.across < 1:  # a level that is too wide goes on below, in strips
            strip = max(1, (layout.page - layout.margin) // layout.cell)
            layout = layout._replace(across=1)
    else:
        symbols = _symbols(drawing).astype(f"U{layout.cell}")
    paint = _PAINT if colour else {}
    lines = [*textwrap.wrap(drawing.summary, max(layout.page, 1)), ""]
    lines += _directions(stage, layout)
    for first in levels[:: layout.across]:
        band = levels[first : first + layout.across]
        for left in range(0, len(columns), strip):
            part = columns[left : left + strip]
            if not stage.is_flat:
                names = [f"{stage.axes[0].name} {level}" for level in band]
                lines += [" " * layout.margin + layout.joined(names)]
            lines += [_ruler(part, len(band), layout, drawing.is_numbered)]
            lines += [*_rows(symbols[band][..., part], rows, layout, paint), ""]
    lines += _wrap_legend(_legend(drawing, symbols), layout.page, paint)
    return "\n".join(lines)


def _numbered_symbols(drawing: Drawing) -> NDArray[np.str_]:
    """Return a text of one width for each cell: its distance, or else its usual symbol."""
    symbols = _symbols(drawing).astype("U1")
    # A number says more than an arrow does, or than the letter of an exit that was not taken.
    has_number = drawing.reached & ~np.isin(symbols, [*"Ss@EX"])
    numbers = written_distances(drawing.distances[has_number])
    width = max(map(len, [*numbers, str(drawing.stage.shape[2] - 1)]))
    texts = symbols.astype(f"U{width + 1}")
    texts[has_number] = numbers
    texts = np.strings.add(np.strings.rjust(texts, width), " ")
    for filler in (ROCK, TOO_NEAR):
        texts[symbols == filler] = filler * (width + 1)
    return texts


def _symbols(drawing: Drawing) -> NDArray[np.str_]:
    """Return two characters for each cell, of which the first can stand alone."""
    symbols = np.where(drawing.passable, OPEN + " ", ROCK * 2)
    symbols[drawing.passable & ~drawing.usable] = TOO_NEAR * 2
    if drawing.is_trapped:
        symbols[drawing.reached] = REACHED * 2
    symbols[tuple(drawing.starts.T)] = "s " if drawing.route else "S "
    symbols[tuple(drawing.goals.T)] = "e " if drawing.arrives else "E "
    if drawing.route is None:
        return symbols
    cells = drawing.crossed
    for here, there in pairwise(cells):
        symbols[tuple(here)] = _step_symbol(drawing, here, there).ljust(2)
    symbols[tuple(cells[0])] = "S" + symbols[tuple(cells[0])][0]
    if drawing.arrives:
        symbols[tuple(cells[-1])] = "@ " if np.array_equal(cells[0], cells[-1]) else "E "
    else:
        symbols[tuple(cells[-1])] = "X " if len(cells) > 1 else "S "
    return symbols


def _step_symbol(drawing: Drawing, here: Indices, there: Indices) -> str:
    stage = drawing.stage
    wrap = tuple(stage.file_order[axis] for axis in drawing.grid.wrap)
    step = shorter_offsets(there - here, stage.shape, wrap)
    if np.abs(step).max() > 1:
        return JUMP
    level, row, column = step * (stage.climbs[0].change, stage.axes[1].sign, stage.axes[2].sign)
    return f"{(DOWN, '', UP)[level + 1]}{ARROWS[row + 1][column + 1]}".strip()


def _directions(stage: Stage, layout: Layout) -> list[str]:
    """Say how the axes run, unless their names already do."""
    _, row, column = stage.axes
    if (row.name, column.name) == ("row", "column"):
        return []
    words = [
        f"{axis.name} {way}" + (f" (+ is {axis.heading})" if axis.heading else "")
        for axis, way in [(column, "across"), (row, "up" if row.is_reversed else "down")]
    ]
    return [" " * layout.margin + ", ".join(words)]


def _ruler(columns: range, levels: int, layout: Layout, is_numbered: bool) -> str:
    """Return the column numbers over some levels side by side."""
    ruler = ""
    for place, column in enumerate(columns):
        label = str(column).rjust(layout.cell - 1)
        is_wanted = is_numbered or len(columns) <= 10 or column % 5 == 0
        if is_wanted and place * layout.cell + len(label) <= layout.panel:
            ruler = ruler.ljust(place * layout.cell) + label
    return " " * layout.margin + layout.joined([ruler] * levels)


def _rows(
    symbols: NDArray[np.str_], rows: range, layout: Layout, paint: dict[int, str]
) -> Iterator[str]:
    for row in rows:
        cells = layout.joined(["".join(level[row]) for level in symbols])
        yield f"{row} ".rjust(layout.margin) + _painted(cells, paint)


def _painted(cells: str, paint: dict[int, str]) -> str:
    """Colour the symbols, but not the e in a number such as 2e+09."""
    return "".join(
        part if part in ("e+", "e-") else part.translate(paint)
        for part in re.split(r"(e[+-])", cells)
    )


def _legend(drawing: Drawing, symbols: NDArray[np.str_]) -> list[tuple[str, str]]:
    """Explain the symbols that the picture holds, and no others."""
    distinct = [str(symbol).strip() for symbol in np.unique(symbols)]
    used = "".join(symbol for symbol in distinct if not symbol[0].isdigit())
    up, down = drawing.stage.climbs
    meanings = _MEANINGS | {UP: up.meaning, DOWN: down.meaning}
    legend = [(symbol, meaning) for symbol, meaning in meanings.items() if symbol in used]
    if arrows := "".join(arrow for arrow in "←↑→↓↖↗↘↙" if arrow in used):
        legend.insert(2, (arrows, "the route"))
    if slanted := [symbol for symbol in distinct if symbol[0] in UP + DOWN and symbol[1:]]:
        legend.append((slanted[0], "both moves in one step"))
    if drawing.is_numbered:
        legend.append(("1 2 3", drawing.distance_name))
    if len(drawing.crossed) > 1 and not drawing.is_numbered:
        first_step = _step_symbol(drawing, *drawing.crossed[:2])
        if first_step not in symbols[tuple(drawing.waypoints[0])]:  # S leaves no room for it
            legend[0] = ("S", f"start (first step: {first_step})")
    return legend


def _wrap_legend(legend: list[tuple[str, str]], width: int, paint: dict[int, str]) -> list[str]:
    lines: list[list[str]] = []
    room = 0
    for symbol, meaning in legend:
        size = len(f"{symbol} {meaning}")
        if size > room:
            lines.append([])
            room = width
        lines[-1].append(f"{symbol.translate(paint)} {meaning}")
        room -= size + len(LEGEND_GAP)
    return [LEGEND_GAP.join(line) for line in lines]
