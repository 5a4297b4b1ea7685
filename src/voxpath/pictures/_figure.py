"""The Matplotlib picture: every level of a small grid, or cuts and views of a large one."""

import io
import math
import textwrap
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from voxpath.grid.boxes import bounds_of
from voxpath.pictures._colouring import Colouring
from voxpath.pictures._drawing import ROUTE_COLOUR, Drawing
from voxpath.pictures._panel import (
    AS_TEXT,
    POINT,
    ROUND_STEPS,
    draw_ends,
    draw_numbers,
    draw_points,
    fill_panel,
    zoom_to,
)
from voxpath.pictures._stage import Indices

MAX_LEVELS = 49
MAX_CELLS_ACROSS = 300  # beyond this, the cells of levels side by side are too small to follow
POCKET_MARGIN = 8  # cells that are shown round a pocket, where slices close in on it
SMALLEST_NUMBER = 5  # points
POINTS_PER_INCH = 72
PAGE_WIDTHS = (8, 16)  # inches, at least and at most
MOST_HEIGHT = 12  # inches, for all the rows of panels together
MARGIN_INCHES = 1.5  # of the page's width, for a ruler and the colour bar
LETTER_INCHES = 0.1  # room for one letter of a title, on average

_ROUTE: dict[str, Any] = {"color": ROUTE_COLOUR, "solid_capstyle": "round"}
_NO_ROOM = "The cells are too small for numbers, so only colour shows the distance."


class _NotebookFigure(Figure):
    def _repr_png_(self) -> bytes:
        """Show in a notebook, which otherwise draws figures only once pyplot has been used."""
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def write(drawing: Drawing, path: Path) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # a title in another script
        draw(drawing).savefig(path, format="png", dpi=130)


def draw(drawing: Drawing) -> Figure:
    levels, rows, columns = drawing.stage.shape
    figure = _NotebookFigure(layout="compressed")
    cells_across = math.sqrt(levels) * max(rows, columns)
    if levels == 1 or (levels <= MAX_LEVELS and cells_across <= MAX_CELLS_ACROSS):
        colouring, has_numbers = _draw_levels(figure, drawing)
    else:
        colouring, has_numbers = _draw_volume(figure, drawing), False
    _add_legend(figure, drawing, colouring)
    _add_colour_bars(figure, drawing, colouring)
    lines = [drawing.title, drawing.summary, _NO_ROOM * (drawing.is_numbered and not has_numbers)]
    letters = int(figure.get_figwidth() / LETTER_INCHES)
    figure.suptitle(
        "\n".join(part for line in lines for part in textwrap.wrap(line, letters)), **AS_TEXT
    )
    return figure


class _Arrangement(NamedTuple):
    """How many panels go down and across the page, and their sizes in inches."""

    down: int
    across: int
    page_width: float
    panel_width: float
    panel_height: float


def _arrange(drawing: Drawing) -> _Arrangement:
    """Put the levels in a block that is about square, or in one row if they are few."""
    levels, rows, columns = drawing.stage.shape
    height, width = np.multiply(drawing.stage.shape, drawing.stage.spacing)[1:]
    down = max(1, min(levels, math.floor(math.sqrt(levels * width / height))))
    if levels <= 3 and width < 2 * height:
        down = 1
    across = math.ceil(levels / down)
    down = math.ceil(levels / across)
    cells_per_inch = 3 if drawing.is_numbered else 10
    page_width = float(np.clip(across * max(rows, columns) / cells_per_inch, *PAGE_WIDTHS))
    scale = min((page_width - MARGIN_INCHES) / across / width, MOST_HEIGHT / down / height)
    return _Arrangement(down, across, page_width, scale * width, scale * height)


def _draw_levels(figure: Figure, drawing: Drawing) -> tuple[Colouring, bool]:
    """Draw a panel for each level. Return its colours, and whether there was room for numbers."""
    levels, rows, columns = drawing.stage.shape
    down, across, page_width, panel_width, panel_height = _arrange(drawing)
    # Each row of panels needs room for its titles, and the page for its heading and legend.
    figure.set_size_inches(page_width, down * (max(panel_height, 0.4) + 0.35) + 1.6)
    cell_points = POINTS_PER_INCH * min(panel_width / columns, panel_height / rows)
    texts = drawing.numbers[1]
    # A digit is about two thirds as wide as its font's size.
    number_points = min(11, 1.3 * cell_points / max([2, *map(len, texts)]))
    has_numbers = drawing.can_be_numbered and number_points >= SMALLEST_NUMBER
    colouring = Colouring(drawing, [(0, level) for level in range(levels)])
    name, column_label = drawing.stage.axes[0].index_name, drawing.stage.axes[2].label
    words_inches = LETTER_INCHES * max(len(f"{name} {levels}"), len(column_label))
    if across > 1 and panel_width < words_inches:
        _spread_panels(figure)
    is_cramped = (page_width - MARGIN_INCHES) / across < words_inches  # even when they are spread
    for level in range(levels):
        axes = figure.add_subplot(down, across, level + 1)
        title = "" if drawing.stage.is_flat else f"{name} {level}"
        fill_panel(axes, drawing, 0, colouring.of_slice(0, level), title)
        if level % across:
            axes.set(ylabel="", yticks=[])
            if is_cramped:  # the first panel of the row has the words
                axes.title.set_text(str(level))
                axes.set(xlabel="")
        if level + across < levels:
            axes.set(xlabel="", xticks=[])
        if drawing.route is not None:
            _draw_steps(axes, drawing, level, cell_points)
        if has_numbers:
            draw_numbers(axes, drawing, level, number_points)
        draw_ends(axes, drawing, 0, level)
    return colouring, has_numbers


def _spread_panels(figure: Figure) -> None:
    """Give each panel an equal share of the page.

    Pushed together, narrow panels overprint their titles, and a flat one shrinks its whole row.
    """
    figure.set_layout_engine("constrained")


def _draw_steps(axes: Axes, drawing: Drawing, level: int, cell_points: float) -> None:
    """Draw a level's part of the route. A change of level is marked where the line leaves it."""
    size = float(np.clip(cell_points * 0.6, 6, 13))
    here, there = drawing.course[:-1], drawing.course[1:]
    levels = np.stack([drawing.waypoints[:-1, 0], drawing.waypoints[1:, 0]])
    meets = (levels.min(axis=0) <= level) & (level <= levels.max(axis=0))
    meets[drawing.gaps] = False
    here, there, (from_level, to_level) = here[meets], there[meets], levels[:, meets]
    change = there - here

    def within_level(ends: Indices) -> NDArray[np.float64]:
        """Slide each end along its step, until it is at most half a level from this one."""
        overshoot = ends[:, 0] - ends[:, 0].clip(level - 0.5, level + 0.5)
        share = overshoot / np.where(change[:, 0], change[:, 0], 1)
        return np.asarray(ends - share[:, None] * change)

    first, last, pen_up = within_level(here), within_level(there), np.full(here.shape, np.nan)
    strokes = np.stack([first, last, pen_up], axis=1).reshape(-1, 3)
    axes.plot(strokes[:, 2], strokes[:, 1], linewidth=size / 4, **_ROUTE)
    _draw_places(axes, drawing, 0, level, size * 1.2)
    aside = 0.3 * drawing.is_numbered  # from the middle of the cell, which a number takes
    arrivals = first[from_level != level, 1:] - aside
    label = f"arrives from another {drawing.stage.axes[0].name}"
    hollow = {"markerfacecolor": "white", "markeredgecolor": ROUTE_COLOUR}
    draw_points(axes, arrivals, label, marker="o", markersize=size * 0.7, **hollow)
    for marker, (climb, label) in zip("^v", drawing.stage.climbs, strict=True):
        places = last[np.sign(to_level - level) == climb, 1:] + aside
        draw_points(axes, places, label, marker=marker, markersize=size * 1.2, color=ROUTE_COLOUR)


def _draw_places(axes: Axes, drawing: Drawing, axis: int, index: int | None, size: float) -> None:
    """Mark the ends of the route's links, and its narrowest place: in one slice, or in all."""
    fills = {"enters a link": ROUTE_COLOUR, "leaves a link": "white", "narrowest": "#ffc400"}
    marked = (*drawing.link_ends, drawing.narrowest)
    for cells, (label, fill) in zip(marked, fills.items(), strict=True):
        places = np.delete(cells if index is None else cells[cells[:, axis] == index], axis, axis=1)
        colours = {"markerfacecolor": fill, "markeredgecolor": ROUTE_COLOUR}
        draw_points(axes, places, label, marker="D", markersize=size * 0.8, **colours)


def _draw_volume(figure: Figure, drawing: Drawing) -> Colouring:
    """Draw the whole route from three sides, above three slices through its middle or narrows."""
    _spread_panels(figure)
    figure.set_size_inches(14, 10)
    cells = drawing.starts if drawing.route is None else drawing.crossed
    middle = cells[len(cells) // 2] if len(cells) else np.array(drawing.stage.shape) // 2
    middle = drawing.narrowest[0] if len(drawing.narrowest) else middle
    colouring, pocket = Colouring(drawing, list(enumerate(middle.tolist()))), _pocket(drawing)
    for axis, (view, cut) in enumerate(figure.subplots(2, 3).T):
        along, index = drawing.stage.axes[axis], int(middle[axis])
        title = f"seen through along {along.name}, least distance on top"
        fill_panel(view, drawing, axis, colouring.of_view(axis), title)
        draw_ends(view, drawing, axis, None)

        title = f"slice at {along.index_name} {index}" + (", close up" if pocket else "")
        fill_panel(cut, drawing, axis, colouring.of_slice(axis, index), title)
        if pocket:
            zoom_to(cut, *(np.delete(corner, axis) for corner in pocket))
        draw_ends(cut, drawing, axis, index)
        if drawing.route is not None:
            flat = np.delete(drawing.broken_course, axis, axis=1)
            halo = [withStroke(linewidth=3.5, foreground="white")]
            view.plot(flat[:, 1], flat[:, 0], linewidth=2, path_effects=halo, **_ROUTE)
            _draw_places(view, drawing, axis, None, 10)
            label = "route before or behind the slice"
            cut.plot(flat[:, 1], flat[:, 0], ":", color="#ff5c85", label=label)
            inside = np.delete(cells[cells[:, axis] == index], axis, axis=1)
            draw_points(cut, inside, "", marker="o", ms=3.5, mew=0, color=ROUTE_COLOUR)
    return colouring


def _pocket(drawing: Drawing) -> tuple[Indices, Indices] | None:
    """Return the box round a trapped start's cells, if it is a small part of the grid."""
    if not (drawing.is_trapped and len(drawing.starts)):
        return None
    (first, last), shape = np.array(bounds_of(drawing.reached)), np.array(drawing.stage.shape)
    first, last = np.maximum(first - POCKET_MARGIN, 0), np.minimum(last + POCKET_MARGIN, shape - 1)
    return (first, last) if (last - first).max() < shape.max() / 2 else None


def _add_colour_bars(figure: Figure, drawing: Drawing, colouring: Colouring) -> None:
    panels, slenderness = figure.axes, 5 * figure.get_figheight()
    for label, scale in colouring.scales.items():
        ticks = MaxNLocator(6, integer=drawing.step_name == "minute", steps=ROUND_STEPS)
        # Without panchor=False, the bar would pull each panel to the right of its share.
        bar = figure.colorbar(scale, ax=panels, pad=0.02, aspect=slenderness, panchor=False)
        if not isinstance(scale.norm, LogNorm):
            bar.set_ticks(ticks)
        bar.set_label(label, **AS_TEXT)


def _add_legend(figure: Figure, drawing: Drawing, colouring: Colouring) -> None:
    entries: dict[str, Any] = {
        end.name: Line2D([], [], marker="o", markersize=11, color=end.colour, **POINT)
        for end in drawing.ends
        if len(end.lettered)
    }
    if drawing.route is not None:
        entries["route"] = Line2D([], [], linewidth=2.5, **_ROUTE)
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    entries |= {name: Patch(color=colour) for name, colour in colouring.grounds.items()}
    if not entries:
        return
    columns = len(entries) if figure.get_figwidth() >= 14 else 4
    legend = figure.legend(
        entries.values(), entries, loc="outside lower center", ncols=columns, frameon=False
    )
    for text in legend.get_texts():
        text.set(**AS_TEXT)
