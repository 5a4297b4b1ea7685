"""The searches behind a picture: its route, and a field to colour it."""

from contextlib import nullcontext
from types import EllipsisType
from typing import TypedDict

from voxpath._messages import brief, printable
from voxpath.formats.faults import naming_file
from voxpath.grid import Grid, Route
from voxpath.grid.metric import Metric
from voxpath.grid.reach import between, usable_among, usable_cells
from voxpath.grid.selection import Cells, Selection, select
from voxpath.pictures._drawing import Drawing
from voxpath.pictures._stage import Stage
from voxpath.results import Line
from voxpath.scene import Loaded
from voxpath.scene.lines import line_of


class Options(TypedDict, total=False):
    title: str  # by default the file's name
    line: Line | None  # to draw in place of the shortest route; None draws the start as trapped
    limit: float | None
    closest: bool
    distances: bool  # whether cells show theirs as numbers; a goal is then not needed


def stage_of(grid: Grid | Loaded) -> Stage:
    if not isinstance(grid, Grid | Loaded):
        raise ValueError(f"a picture needs a Grid or what `load` returns, not {brief(grid)}")
    return Stage.of(grid, None) if isinstance(grid, Grid) else Stage.of(grid.grid, grid.frame)


def drawing_of(
    subject: Grid | Loaded,
    start: Cells | None,
    goal: Cells | None,
    *,
    title: str = "",
    line: Line | EllipsisType | None = ...,
    limit: float | None = None,
    closest: bool = False,
    distances: bool = False,
) -> Drawing:
    stage, scan = stage_of(subject), subject if isinstance(subject, Loaded) else None
    if isinstance(start, Route):
        raise ValueError("to draw a line that you have, give it as line=")
    if line is not None and line is not ...:
        if not isinstance(line, Line):
            raise ValueError(f"line must be a Line, as from `Loaded.route`, not {brief(line)}")
        select(line.cells, stage.grid.shape, "the line's cell")  # it may be another grid's
        start = line.cells[0] if start is None else start
        goal = line.cells[-1] if goal is None and not line.gap else goal
    has_goal = goal is not None or closest or not distances or bool(scan and scan.exits)
    grid, goal = stage.grid, goal if has_goal else []
    with naming_file(scan.name) if scan else nullcontext():
        if scan:
            start, goal = scan.ends(start, goal)
            title = title or scan.volume.title
        start, goal = select(start, grid.shape, "start"), select(goal, grid.shape, "goal")
        grid = between(grid, start, goal)
        if isinstance(line, EllipsisType):
            route = grid.route(start, goal, limit=limit, closest=closest)
            metric = Metric(grid.spacing, grid.shear)
            line = (
                line_of(route, stage.frame, metric, grid.has_costs, goal, grid.wrap)
                if route
                else None
            )
        keeps_rock = closest or bool(line and line.gap)
        if line and line.is_centreline:
            start, goal = _moved_ends(grid, line, start, goal)
        passable = stage.array(grid.passable)
        return Drawing(
            stage,
            passable,
            stage.array(usable_cells(grid)) if grid.radius else passable,
            stage.cells(usable_among(grid, start, "start")),
            stage.cells(goal.in_order() if keeps_rock else usable_among(grid, goal, "goal")),
            stage.array(grid.field(start, limit).distances),
            line,
            limit,
            printable(title),
            has_goal,
            distances,
            scan.volume.values if scan else None,
        )


def _moved_ends(
    grid: Grid, line: Line, start: Selection, goal: Selection
) -> tuple[Selection, Selection]:
    """Return a centreline's own ends for those given, which may be too near rock for its radius."""
    cells = line.cells[usable_cells(grid)[tuple(line.cells.T)]] if grid.radius else line.cells
    if len(start.listed) == 1 or (len(start.listed) and grid.radius):
        start = select(cells[:1], grid.shape, "start")
    if not line.gap and (len(goal.listed) == 1 or (len(goal.listed) and grid.radius)):
        goal = select(cells[-1:], grid.shape, "goal")
    return start, goal
