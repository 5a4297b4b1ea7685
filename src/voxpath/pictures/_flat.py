"""The Matplotlib picture: every level of a small grid, or cuts and views of a large one."""

import io
import math
import textwrap
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from voxpath.pictures._scene import GROUND_COLOURS, ROUTE_COLOUR, Scene
from voxpath.pictures._stage import Indices

MAX_LEVELS = 49
MAX_CELLS_ACROSS = 300  # beyond this, the cells of levels side by side are too small to follow
# The darkest blues are left out, as they look like rock.
DISTANCE_COLOURS = ListedColormap(colormaps["YlGnBu"](np.linspace(0.05, 0.7, 256)))

_ROUTE: dict[str, Any] = {"color": ROUTE_COLOUR, "solid_capstyle": "round"}
_POINT: dict[str, Any] = {"linestyle": "", "markeredgecolor": "white", "clip_on": False}
_LETTER: dict[str, Any] = {
    "color": "white",
    "size": 9,
    "weight": "bold",
    "ha": "center",
    "va": "center_baseline",
}
_CLIMBS = {1: ("^", "up to the next level"), -1: ("v", "down to the previous level")}


class _NotebookFigure(Figure):
    def _repr_png_(self) -> bytes:
        """Show in a notebook, which otherwise draws figures only once pyplot has been used."""
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def write(scene: Scene, path: Path) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # a title in another script
        draw(scene).savefig(path, format="png", dpi=130)


def draw(scene: Scene) -> Figure:
    levels, rows, columns = scene.stage.shape
    farthest = scene.distances.max(where=np.isfinite(scene.distances), initial=0)
    scale = ScalarMappable(Normalize(0, float(farthest) or 1), DISTANCE_COLOURS)
    figure = _NotebookFigure(layout="compressed")
    cells_across = math.sqrt(levels) * max(rows, columns)
    if levels == 1 or (levels <= MAX_LEVELS and cells_across <= MAX_CELLS_ACROSS):
        _draw_levels(figure, scene, scale)
    else:
        _draw_volume(figure, scene, scale)
    _add_legend(figure, scene)
    ticks = MaxNLocator(6, integer=scene.step_name == "minute", steps=[1, 2, 5, 10])
    label, slenderness = scene.distance_name, 5 * figure.get_figheight()
    figure.colorbar(scale, ax=figure.axes, label=label, ticks=ticks, pad=0.02, aspect=slenderness)
    letters = int(figure.get_figwidth() * 10)
    heading = textwrap.wrap(scene.title, letters) + textwrap.wrap(scene.summary, letters)
    figure.suptitle("\n".join(heading), parse_math=False, usetex=False)
    return figure


def _draw_levels(figure: Figure, scene: Scene, scale: ScalarMappable) -> None:
    levels, rows, columns = scene.stage.shape
    height, width = np.multiply(scene.stage.shape, scene.stage.spacing)[1:]
    down = max(1, min(levels, math.floor(math.sqrt(levels * width / height))))
    if levels <= 3 and width < 2 * height:
        down = 1
    across = math.ceil(levels / down)
    down = math.ceil(levels / across)
    page = float(np.clip(across * max(rows, columns) / 10, 8, 16))
    panel = min((page - 1.5) / across / width, 12 / down / height) * np.array([width, height])
    figure.set_size_inches(page, down * (max(panel[1], 0.4) + 0.35) + 1.6)
    cell_points = 72 * min(panel / (columns, rows))
    for level in range(levels):
        axes = figure.add_subplot(down, across, level + 1)
        _show(axes, scene, 0, _colours(scene.distances[level], scene.ground[level], scale))
        if not scene.stage.is_flat:
            axes.set_title(f"level {level}", fontsize=10, pad=9)
        if level % across:
            axes.set(ylabel="", yticks=[])
        if level + across < levels:
            axes.set(xlabel="", xticks=[])
        if scene.route is not None:
            _draw_steps(axes, scene.waypoints, level, cell_points)
        _draw_ends(axes, scene, 0, level)


def _draw_steps(axes: Axes, cells: Indices, level: int, cell_points: float) -> None:
    """Draw a level's part of the route. A change of level is marked where the line leaves it."""
    size = float(np.clip(cell_points * 0.6, 6, 13))
    here, there = cells[:-1], cells[1:]
    meets = (np.minimum(here, there)[:, 0] <= level) & (level <= np.maximum(here, there)[:, 0])
    here, there = here[meets], there[meets]
    change = there - here

    def within_level(ends: Indices) -> NDArray[np.float64]:
        """Slide each end along its step, until it is at most half a level from this one."""
        overshoot = ends[:, 0] - ends[:, 0].clip(level - 0.5, level + 0.5)
        share = overshoot / np.where(change[:, 0], change[:, 0], 1)
        return np.asarray(ends - share[:, None] * change)

    first, last, pen_up = within_level(here), within_level(there), np.full(here.shape, np.nan)
    strokes = np.stack([first, last, pen_up], axis=1).reshape(-1, 3)
    axes.plot(strokes[:, 2], strokes[:, 1], linewidth=size / 4, **_ROUTE)
    arrivals, label = first[here[:, 0] != level, 1:], "arrives from another level"
    hollow = {"markerfacecolor": "white", "markeredgecolor": ROUTE_COLOUR}
    _draw_points(axes, arrivals, label, marker="o", markersize=size * 0.7, **hollow)
    for climb, (marker, label) in _CLIMBS.items():
        places = last[np.sign(there[:, 0] - level) == climb, 1:]
        _draw_points(axes, places, label, marker=marker, markersize=size * 1.2, color=ROUTE_COLOUR)


def _draw_volume(figure: Figure, scene: Scene, scale: ScalarMappable) -> None:
    """Draw the whole route from three sides, above three slices through its middle."""
    figure.set_size_inches(14, 10)
    cells = scene.starts if scene.route is None else scene.crossed
    middle = cells[len(cells) // 2] if len(cells) else np.array(scene.stage.shape) // 2
    for axis, (view, cut) in enumerate(figure.subplots(2, 3).T):
        nearest, ground = scene.distances.min(axis), scene.ground.max(axis)
        _show(view, scene, axis, _colours(nearest, ground, scale))
        view.set_title(
            f"all {scene.stage.names[axis]}s overlaid, least distance on top", fontsize=10, pad=9
        )
        _draw_ends(view, scene, axis, None)

        index = int(middle[axis])
        plane = (slice(None),) * axis + (index,)
        _show(cut, scene, axis, _colours(scene.distances[plane], scene.ground[plane], scale))
        cut.set_title(f"slice at {scene.stage.names[axis]} {index}", fontsize=10, pad=9)
        _draw_ends(cut, scene, axis, index)
        if scene.route is not None:
            flat = np.delete(scene.waypoints, axis, axis=1)
            halo = [withStroke(linewidth=3.5, foreground="white")]
            view.plot(flat[:, 1], flat[:, 0], linewidth=2, path_effects=halo, **_ROUTE)
            label = "route before or behind the slice"
            cut.plot(flat[:, 1], flat[:, 0], ":", color="#ff5c85", label=label)
            inside = np.delete(cells[cells[:, axis] == index], axis, axis=1)
            _draw_points(cut, inside, "", marker="o", ms=3.5, mew=0, color=ROUTE_COLOUR)


def _colours(
    distances: NDArray[np.float32], ground: NDArray[np.uint8], scale: ScalarMappable
) -> NDArray[np.uint8]:
    plain = (255 * to_rgba_array(list(GROUND_COLOURS.values()))).round().astype(np.uint8)
    image: NDArray[np.uint8] = plain[ground]
    reached = np.isfinite(distances)
    image[reached] = scale.to_rgba(distances[reached], bytes=True)
    return image


def _show(axes: Axes, scene: Scene, axis: int, image: NDArray[np.uint8]) -> None:
    """Fill a panel that looks along `axis`."""
    down, across = (other for other in range(3) if other != axis)
    aspect = scene.stage.spacing[down] / scene.stage.spacing[across]
    axes.imshow(
        image, origin="lower" if scene.stage.names[down] == "level" else "upper", aspect=aspect
    )
    axes.set(xlabel=scene.stage.names[across], ylabel=scene.stage.names[down], autoscale_on=False)
    for ruler in (axes.xaxis, axes.yaxis):
        ruler.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1, steps=[1, 2, 5]))


def _draw_points(axes: Axes, places: NDArray[Any], label: str, **style: Any) -> None:
    if len(places):
        axes.plot(places[:, 1], places[:, 0], label=label, **(_POINT | style))


def _draw_ends(axes: Axes, scene: Scene, axis: int, index: int | None) -> None:
    """Letter the route's ends, and dot the other starts and exits: in one slice, or in all."""

    def visible(cells: Indices) -> Indices:
        cells = cells if index is None else cells[cells[:, axis] == index]
        return np.unique(np.delete(cells, axis, axis=1), axis=0)

    for end in scene.ends:
        dots = visible(end.cells)
        hides_the_view = index is None and len(dots) > 2 * max(scene.stage.shape)
        if len(end.cells) > len(end.lettered) and not hides_the_view:
            size = float(np.clip(150 / max(scene.stage.shape), 3, 8))
            label = f"possible {end.name}s"
            _draw_points(axes, dots, label, marker="s", ms=size, mew=0, color=end.colour)
        badge = {"boxstyle": "circle,pad=0.2", "facecolor": end.colour, "edgecolor": "white"}
        for row, column in visible(end.lettered):
            axes.text(column, row, end.letter, bbox=badge, **_LETTER)


def _add_legend(figure: Figure, scene: Scene) -> None:
    entries: dict[str, Any] = {
        end.name: Line2D([], [], marker="o", markersize=11, color=end.colour, **_POINT)
        for end in scene.ends
        if len(end.lettered)
    }
    if scene.route is not None:
        entries["route"] = Line2D([], [], linewidth=2.5, **_ROUTE)
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    entries |= {name: Patch(color=colour) for name, colour in scene.ground_legend.items()}
    columns = len(entries) if figure.get_figwidth() >= 14 else 4
    figure.legend(
        entries.values(), entries, loc="outside lower center", ncols=columns, frameon=False
    )
