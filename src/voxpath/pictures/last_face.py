"""The figure of tortuosity: for each measurement, a histogram and a map of the last face."""

import math
import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from voxpath._extras import require
from voxpath.formats.ends import with_unit
from voxpath.formats.outputs.tortuosity_table import Measurement
from voxpath.pictures._stage import Axis, printable

require("matplotlib")

from matplotlib import colormaps  # noqa: E402
from matplotlib.axes import Axes  # noqa: E402
from matplotlib.axis import XAxis, YAxis  # noqa: E402
from matplotlib.figure import Figure, SubFigure  # noqa: E402
from matplotlib.ticker import MaxNLocator  # noqa: E402

from voxpath.pictures._panel import AS_TEXT  # noqa: E402

MOST_MEASUREMENTS = 27  # three across and nine down; more would be too small to read
_PANEL_INCHES = (10, 4)
_COLOURS = colormaps["viridis"].with_extremes(bad="#d9d4cf")


def write(measurements: Sequence[Measurement], path: Path) -> None:
    draw(measurements).savefig(path, format="png", dpi=130)


def draw(measurements: Sequence[Measurement]) -> Figure:
    # Past one sample's three axes, go three across so that each sample has a row.
    across = 1 if len(measurements) <= 3 else 2 if len(measurements) == 4 else 3
    down = math.ceil(len(measurements) / across)
    width, height = _PANEL_INCHES
    figure = Figure((across * width, down * height), layout="constrained")
    panels = figure.subfigures(down, across, squeeze=False, wspace=0.05).ravel()
    for panel, measurement in zip(panels, measurements, strict=False):
        _draw_panel(panel, measurement)
    return figure


def _draw_panel(panel: SubFigure, measurement: Measurement) -> None:
    panel.suptitle(_title(measurement), fontsize=11, **AS_TEXT)
    values = measurement.result.values
    reached = values[np.isfinite(values)].astype(float)
    if not len(reached):
        panel.text(0.5, 0.5, "No route joins the two faces", ha="center", color="grey")
        return
    # Straight channels all have one value, and a scale needs some width.
    margin = 0.01 * reached.max() if np.ptp(reached) < 1e-4 * reached.max() else 0
    span = reached.min() - margin, reached.max() + margin
    label = "cost-weighted tortuosity" if measurement.has_costs else "geodesic tortuosity"
    histogram, face = panel.subplots(1, 2)

    histogram.hist(reached, _bin_edges(np.unique(reached), span), color="#7fa8c9")
    histogram.set(xlabel=label, ylabel="cells of the last face")
    histogram.yaxis.set_major_locator(MaxNLocator("auto", integer=True))
    _mark_statistics(histogram, measurement)

    if measurement.frame.is_flat:
        _draw_edge(face, measurement, label)
        return
    down, across = _axes_of_face(measurement)
    aspect = down.spacing / down.scale / (across.spacing / across.scale)
    extent = (*_ends(across), *_ends(down)[::-1])
    image = face.imshow(values, _COLOURS, aspect=aspect, extent=extent, interpolation="nearest")
    image.set_clim(*span)
    _set_ruler(face.xaxis, across)
    _set_ruler(face.yaxis, down)
    face.set_title("the last face; grey is rock, or not reached", fontsize=9)
    panel.colorbar(image, ax=face, label=label, panchor=False)


def _draw_edge(axes: Axes, measurement: Measurement, label: str) -> None:
    """In 2D the last face is a line of cells, so a graph takes the map's place."""
    (along,) = _axes_of_face(measurement)
    places = along.scale * np.arange(along.cells)
    axes.plot(places, measurement.result.values.ravel(), ".-", color="#3b6d96", markersize=4)
    axes.set(ylabel=label, xlim=_ends(along))
    axes.set_title("the last face; gaps are rock, or not reached", fontsize=9)
    _set_ruler(axes.xaxis, along)


def _axes_of_face(measurement: Measurement) -> list[Axis]:
    frame, spacing = measurement.frame, measurement.moves.spacing
    others = [axis for axis in range(len(frame.axes)) if axis != measurement.axis]
    return [
        Axis(printable(frame.axes[axis]), cells, spacing[axis], unit=printable(frame.unit or ""))
        for axis, cells in zip(others, measurement.result.values.shape, strict=True)
    ]


def _ends(axis: Axis) -> tuple[float, float]:
    return -0.5 * axis.scale, (axis.cells - 0.5) * axis.scale


def _set_ruler(ruler: XAxis | YAxis, axis: Axis) -> None:
    ruler.set_label_text(axis.label, **AS_TEXT)
    ruler.set_major_locator(MaxNLocator("auto", integer=not axis.unit, min_n_ticks=1))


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


def _mark_statistics(histogram: Axes, measurement: Measurement) -> None:
    result, (low, _, high) = measurement.result, measurement.percentiles().values()
    histogram.axvline(result.mean, color="black", label=f"mean {result.mean:.4g}")
    label = f"5 to 95%: {low:.4g} to {high:.4g}"
    histogram.axvspan(low, high, color="#eef1f4", zorder=0, label=label)
    histogram.legend(
        loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False, fontsize=9
    )


def _title(measurement: Measurement) -> str:
    moves, result = measurement.moves, measurement.result
    facts = ["any angle" if moves.is_any_angle else f"{moves.neighbours} neighbours"]
    if moves.cut_corners:
        facts.append("cutting corners")
    if measurement.radius:
        facts.append(f"radius {measurement.radius:g}")
    facts += [f"porosity {result.porosity:.3g}", f"cells reached {result.count:,}"]
    if measurement.bottleneck is not None:
        facts.append(f"bottleneck radius {with_unit(measurement.bottleneck, measurement.frame, 4)}")
    heading = textwrap.wrap(printable(f"{measurement.sample}, axis {measurement.axis}"), 100)
    return "\n".join([*heading, printable(", ".join(facts))])
