"""One panel of the Matplotlib picture: its cells, rulers, letters and numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from voxpath.pictures._drawing import Drawing
from voxpath.pictures._stage import Axis, Indices

AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}  # for words from a user's file
POINT: dict[str, Any] = {"linestyle": "", "markeredgecolor": "white", "clip_on": False}
ROUND_STEPS = [1, 2, 5, 10]  # between ticks, times a power of ten
_CENTRED: dict[str, Any] = {"ha": "center", "va": "center_baseline"}
_LETTER: dict[str, Any] = {"color": "white", "size": 9, "weight": "bold", **_CENTRED}


class _LengthLocator(MaxNLocator):
    """Puts ticks at round lengths, on an axis that counts cells."""

    def __init__(self, cell_side: float) -> None:
        super().__init__("auto", min_n_ticks=1, steps=ROUND_STEPS)
        self._cell_side = cell_side

    def tick_values(self, vmin: float, vmax: float) -> Sequence[float]:
        lengths = super().tick_values(vmin * self._cell_side, vmax * self._cell_side)
        return [length / self._cell_side for length in lengths]


def fill_panel(
    panel: Axes, drawing: Drawing, axis: int, image: NDArray[np.uint8], title: str
) -> None:
    """Fill a panel that looks along `axis`: from above, from the front or from the left."""
    down, across = (line for other, line in enumerate(drawing.stage.axes) if other != axis)
    runs_up = down.is_reversed if axis == 0 else not down.is_reversed  # rows fall, levels rise
    panel.imshow(
        image, origin="lower" if runs_up else "upper", aspect=down.spacing / across.spacing
    )
    panel.xaxis.set_inverted(across.is_reversed)
    panel.set_autoscale_on(False)
    panel.set_title(title, fontsize=10, pad=9, **AS_TEXT)
    _mark_ruler(panel.xaxis, across)
    _mark_ruler(panel.yaxis, down)


def _mark_ruler(ruler: Any, axis: Axis) -> None:
    ruler.set_label_text(axis.label, **AS_TEXT)
    if axis.unit:
        ruler.set_major_locator(_LengthLocator(axis.scale))
        ruler.set_major_formatter(lambda index, _: f"{index * axis.scale:g}")
    else:
        ruler.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1, steps=[1, 2, 5]))


def draw_points(panel: Axes, places: NDArray[Any], label: str, **style: Any) -> None:
    if len(places):
        panel.plot(places[:, 1], places[:, 0], label=label, **(POINT | style))


def draw_ends(panel: Axes, drawing: Drawing, axis: int, index: int | None) -> None:
    """Letter the route's ends, and dot the other starts and exits: in one slice, or in all."""

    def visible(cells: Indices) -> Indices:
        cells = cells if index is None else cells[cells[:, axis] == index]
        return np.unique(np.delete(cells, axis, axis=1), axis=0)

    for end in drawing.ends:
        dots = visible(end.cells)
        hides_the_view = index is None and len(dots) > 2 * max(drawing.stage.shape)
        if len(end.cells) > len(end.lettered) and not hides_the_view:
            size = float(np.clip(150 / max(drawing.stage.shape), 3, 8))
            label = f"possible {end.name}s"
            draw_points(panel, dots, label, marker="s", ms=size, mew=0, color=end.colour)
        badge = {"boxstyle": "circle,pad=0.2", "facecolor": end.colour, "edgecolor": "white"}
        for row, column in visible(end.lettered):
            # A trapped start may have less room than its letter takes, so the letter stands aside.
            aside = (
                _beside(panel, column, row) if drawing.is_trapped and end.name == "start" else {}
            )
            if panel.viewLim.contains(column, row):
                panel.annotate(end.letter, (column, row), bbox=badge, **_LETTER, **aside)


def _beside(panel: Axes, column: int, row: int) -> dict[str, Any]:
    """Return the style of a letter that points at a cell, from nearer the panel's middle."""
    offset = np.where(panel.transLimits.transform((column, row)) < 0.5, 18, -18)
    line = {"arrowstyle": "-", "color": "#00b358", "shrinkA": 0, "shrinkB": 4}
    return {"xytext": offset, "textcoords": "offset points", "arrowprops": line}


def draw_numbers(panel: Axes, drawing: Drawing, level: int, size: float) -> None:
    """Write the distances in a level's cells, on patches that the route passes behind."""
    patch = {"boxstyle": "round,pad=0.1", "facecolor": "white", "linewidth": 0, "alpha": 0.85}
    on_route = set(map(tuple, drawing.crossed.tolist()))
    for cell, text in zip(*drawing.numbers, strict=True):
        if cell[0] == level:
            box = patch if tuple(cell) in on_route else None
            panel.text(cell[2], cell[1], text, size=size, bbox=box, in_layout=False, **_CENTRED)


def zoom_to(panel: Axes, first: Indices, last: Indices) -> None:
    """Show only the box between two cells, without turning the panel over."""
    rows, columns = zip(first - 0.5, last + 0.5, strict=True)
    panel.set_ylim(rows[::-1] if panel.yaxis_inverted() else rows)
    panel.set_xlim(columns[::-1] if panel.xaxis_inverted() else columns)
