"""The figure of tortuosity: for each row, a histogram and a map of the last face."""

import math
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import XAxis, YAxis
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from voxpath._limits import check_figure_rows
from voxpath._messages import printable, with_unit
from voxpath.formats.faults import Fault
from voxpath.results import TortuosityRow

_AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}  # for words from a user's file
_PANEL_INCHES = (10, 4)
_COLOURS = colormaps["viridis"].with_extremes(bad="#d9d4cf")


class _Ruler(NamedTuple):
    label: str
    cells: int
    spacing: float
    has_unit: bool

    @property
    def scale(self) -> float:
        return self.spacing if self.has_unit else 1


def write(path: Path, rows: Sequence[TortuosityRow]) -> None:
    if not all(isinstance(row, TortuosityRow) for row in rows):
        raise Fault("a figure needs the rows as `tortuosity` returned them, since they hold maps")
    check_figure_rows(len(rows))
    draw(rows).savefig(path, format=path.name.rpartition(".")[2].lower(), dpi=130)


def draw(rows: Sequence[TortuosityRow]) -> Figure:
    # Past one sample's three axes, go three across so that each sample has a row.
    across = 1 if len(rows) <= 3 else 2 if len(rows) == 4 else 3
    down = math.ceil(len(rows) / across)
    width, height = _PANEL_INCHES
    figure = Figure((across * width, down * height), layout="constrained")
    panels = figure.subfigures(down, across, squeeze=False, wspace=0.05).ravel()
    for panel, row in zip(panels, rows, strict=False):
        _draw_panel(panel, row)
    return figure


def _draw_panel(panel: SubFigure, row: TortuosityRow) -> None:
    panel.suptitle(_title(row), fontsize=11, **_AS_TEXT)
    values = row.last_face
    reached = values[np.isfinite(values)].astype(float)
    if not len(reached):
        panel.text(0.5, 0.5, "No route joins the two faces", ha="center", color="grey")
        return
    # Straight channels all have one value, and a scale needs some width.
    margin = 0.01 * reached.max() if np.ptp(reached) < 1e-4 * reached.max() else 0
    span = reached.min() - margin, reached.max() + margin
    label = "cost-weighted tortuosity" if row["cost_weighted"] else "geodesic tortuosity"
    histogram, face = panel.subplots(1, 2)

    histogram.hist(reached, _bin_edges(np.unique(reached), span), color="#7fa8c9")
    histogram.set(xlabel=label, ylabel="cells of the last face")
    histogram.yaxis.set_major_locator(MaxNLocator("auto", integer=True))
    _mark_statistics(histogram, row)

    if row.frame.is_flat:
        _draw_edge(face, row, label)
        return
    down, across = _axes_of_face(row)
    aspect = down.spacing / down.scale / (across.spacing / across.scale)
    extent = (*_ends(across), *_ends(down)[::-1])
    image = face.imshow(values, _COLOURS, aspect=aspect, extent=extent, interpolation="nearest")
    image.set_clim(*span)
    _set_ruler(face.xaxis, across)
    _set_ruler(face.yaxis, down)
    face.set_title("the last face; grey is rock, or not reached", fontsize=9)
    panel.colorbar(image, ax=face, label=label, panchor=False)


def _draw_edge(axes: Axes, row: TortuosityRow, label: str) -> None:
    """In 2D the last face is a line of cells, so a graph takes the map's place."""
    (along,) = _axes_of_face(row)
    places = along.scale * np.arange(along.cells)
    axes.plot(places, row.last_face.ravel(), ".-", color="#3b6d96", markersize=4)
    axes.set(ylabel=label, xlim=_ends(along))
    axes.set_title("the last face; gaps are rock, or not reached", fontsize=9)
    _set_ruler(axes.xaxis, along)


def _axes_of_face(row: TortuosityRow) -> list[_Ruler]:
    frame = row.frame
    unit = f" ({frame.unit})" if frame.unit else ""
    others = [axis for axis in range(len(frame.axes)) if axis != row["axis"]]
    return [
        _Ruler(
            printable((frame.axis_name(axis) or frame.axes[axis]) + unit),
            cells,
            frame.sides[axis],
            bool(unit),
        )
        for axis, cells in zip(others, row.last_face.shape, strict=True)
    ]


def _ends(axis: _Ruler) -> tuple[float, float]:
    return -0.5 * axis.scale, (axis.cells - 0.5) * axis.scale


def _set_ruler(ruler: XAxis | YAxis, axis: _Ruler) -> None:
    ruler.set_label_text(axis.label, **_AS_TEXT)
    ruler.set_major_locator(MaxNLocator("auto", integer=not axis.has_unit, min_n_ticks=1))


def _bin_edges(distinct: NDArray[np.float64], span: tuple[float, float]) -> list[float]:
    """Return about 30 bins, each a whole number of the gaps between values.

    With 6 neighbours the values are evenly spaced, and other bins would show false peaks.
    """
    low, high = span
    width = (high - low) / 30
    gap = np.diff(distinct).min() if len(distinct) > 1 else width
    gap = max(gap, width / 100)  # values that differ only by rounding
    width = gap * max(round(width / gap), 1)
    count = math.floor((high - low + gap / 2) / width) + 1
    return [low - gap / 2 + width * edge for edge in range(count + 1)]


def _mark_statistics(histogram: Axes, row: TortuosityRow) -> None:
    mean, low, high = row["mean"], row["p5"], row["p95"]
    histogram.axvline(mean, color="black", label=f"mean {mean:.4g}")
    label = f"5 to 95%: {low:.4g} to {high:.4g}"
    histogram.axvspan(low, high, color="#eef1f4", zorder=0, label=label)
    histogram.legend(
        loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False, fontsize=9
    )


def _title(row: TortuosityRow) -> str:
    facts = ["any angle" if row["neighbours"] == "any" else f"{row['neighbours']} neighbours"]
    facts = facts if row["neighbours"] else ["its own moves"]
    facts += [f"{name} {row[name]}" for name in ("wrap", "size") if name in row]
    if row["cut_corners"]:
        facts.append("cutting corners")
    if "radius" in row:
        facts.append(f"radius {row['radius']:g}")
    facts += [f"porosity {row['porosity']:.3g}", f"cells reached {row['count']:,}"]
    if "bottleneck" in row:
        facts.append(f"bottleneck radius {with_unit(row['bottleneck'], row['unit'], 4)}")
    heading = textwrap.wrap(printable(f"{row.sample}, {row.axis_label}"), 100)
    return "\n".join([*heading, printable(", ".join(facts))])
