"""The commands about routes: route, show, batch."""

from __future__ import annotations

import dataclasses
import functools
import json
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from voxpath.cli import feedback
from voxpath.cli.ends import Ends, route_ends
from voxpath.cli.options import Command, GridFile, checked_length, json_option, reads_grid

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from voxpath.formats import Volume
    from voxpath.formats.measures import MeasuredRoute
    from voxpath.formats.outcome import Bounds, Outcome
    from voxpath.grid import Grid
    from voxpath.grid.selection import Selection

_centreline_option = click.option(
    "--centreline",
    "--centerline",
    is_flag=True,
    help="Keep to the middle, at any angle: costs are divided by clearance squared.",
)


def _with_bounds(command: Command) -> Any:
    """Add --limit and --closest, and pass them on as one `Bounds`."""

    @click.option(
        "--limit",
        metavar="LENGTH",
        type=float,
        callback=checked_length,
        help="Search no farther than this; a longer route counts as none.",
    )
    @click.option(
        "--closest",
        is_flag=True,
        help="If there is no route, go as near to the goal as can be. The status is still 1.",
    )
    @functools.wraps(command)
    def gathered(limit: float | None, closest: bool, **arguments: Any) -> int:
        from voxpath.formats.outcome import Bounds

        return command(bounds=Bounds(limit, closest), **arguments)

    return gathered


class _Question(NamedTuple):
    grid: Grid
    start: Selection
    goal: Selection
    bounds: Bounds
    clearance: NDArray[np.float32] | None  # only if the route is to be measured


class _Answer(NamedTuple):
    volume: Volume
    outcome: Outcome
    has_costs: bool
    clearance: NDArray[np.float32] | None
    why_none: list[str]


def _question(
    given: GridFile,
    volume: Volume,
    ends: Ends,
    bounds: Bounds,
    centreline: bool,
    measures: bool,
    for_field: bool,
    needs_goal: bool = True,
) -> _Question:
    from voxpath.formats.centreline import centred_grid
    from voxpath.formats.ends import Ground
    from voxpath.formats.faults import naming_file

    if volume.start is None and not (ends.starts and (ends.goals or not needs_goal)):
        flags = "--from and --to" if needs_goal else "--from"
        raise click.UsageError(f"{volume.source}: marks no start or exit; give {flags}")
    if centreline and given.neighbours is None:
        given = dataclasses.replace(given, neighbours="any")
    grid, clearance = given.grid(volume, for_field), None
    ground = Ground.of(grid)
    start, goal = ends.start(volume, ground), ends.goal(volume, ground, bounds.closest)
    if measures:
        with naming_file(volume.place):
            clearance = grid.clearance()
            if centreline:
                grid = centred_grid(grid, clearance, volume, given.cost)
    return _Question(grid, start, goal, bounds, clearance)


@click.command()
@route_ends
@_with_bounds
@_centreline_option
@reads_grid
@json_option
@click.option(
    "-o", "--output", metavar="OUT", help="Write the route here too: .csv, .vtk or .mrk.json"
)
def route(
    given: GridFile, ends: Ends, bounds: Bounds, centreline: bool, as_json: bool, output: str | None
) -> int:
    """Print a shortest route: its length, steps and directions.

    FILE is a grid, or a .zarr field, whose routes begin at its sources.

    \b
    Example:
      voxpath route examples/hangar.3dmap --from 0,0,0 --to 15,11,7
    """
    from voxpath.formats.measures import measure
    from voxpath.formats.outputs.routes import route_writer

    status, measures = 0, ends.needs_placing or centreline or output is not None
    with ExitStack() as stack:
        write = None if output is None else stack.enter_context(route_writer(output, given.inputs))
        if _is_stored_field(given):
            answers = iter([_stored_answer(given, ends, bounds, centreline)])
        else:
            volumes = iter([given.volume()]) if write else given.volumes()
            answers = (
                _answer(given, volume, ends, bounds, centreline, measures) for volume in volumes
            )
        for answer in answers:
            found, measured = answer.outcome.route, None
            if found and measures:
                measured = measure(found, answer.volume.frame, answer.clearance)
                if write:
                    write(measured)
            _print(answer, measured, ends.world, measures, bounds.closest, as_json)
            status |= not answer.outcome.arrives
    click.echo(given.spacing_note(answer.volume), err=as_json)
    if write and answer.outcome.stops_short:
        feedback.say(f"Wrote {output}, which stops short of the goal")
    elif write:
        feedback.say(f"{output} was not written" if status else f"Wrote {output}")
    return status


def _answer(
    given: GridFile, volume: Volume, ends: Ends, bounds: Bounds, centreline: bool, measures: bool
) -> _Answer:
    from voxpath.cli import wording
    from voxpath.formats.faults import naming_file
    from voxpath.formats.outcome import are_parted_by_corners, attempt
    from voxpath.grid.internal import count_reachable, has_costs

    grid, start, goal, _, clearance = _question(
        given, volume, ends, bounds, centreline, measures, for_field=False
    )
    why_none = []
    with feedback.progress_bar(), naming_file(volume.place):
        outcome = attempt(grid, start, goal, bounds)
        if not outcome.arrives:
            why_none.append(wording.no_route(bounds.limit, grid.radius, has_costs(grid)))
            if bounds.limit is None:  # counting would search past the limit
                reachable = wording.counted(count_reachable(grid, start), "cell")
                why_none[0] += f"; the start can reach {reachable}"
            if are_parted_by_corners(grid, start, goal, bounds):
                why_none.append(f"the start and the goal {wording.CUT_CORNERS_ADVICE}")
    return _Answer(volume, outcome, has_costs(grid), clearance, why_none)


def _is_stored_field(given: GridFile) -> bool:
    """With --open, a field is read as a grid like any other array."""
    from voxpath.formats.field_store import FieldStore

    return given.open is None and FieldStore(Path(given.file)).is_ours


def _stored_answer(given: GridFile, ends: Ends, bounds: Bounds, centreline: bool) -> _Answer:
    unfit = ["--from"] * bool(ends.starts) + given.flags + ["--centreline"] * centreline
    if unfit or not ends.goals:
        fault = f", so it takes no {' or '.join(unfit)}" if unfit else ""
        raise click.UsageError(
            f"{given.file}: a field has its sources and rules already{fault}; give only --to"
        )
    from voxpath import chunked
    from voxpath.cli import wording
    from voxpath.formats import nearby
    from voxpath.formats.faults import DAMAGED, naming_file
    from voxpath.formats.field_store import FieldStore
    from voxpath.formats.outcome import attempt_in_stored_field

    store = FieldStore(Path(given.file))
    with naming_file(given.file, DAMAGED):
        store.check_finished()
    volume, has_costs = given.volume(), bool(store.mark()["costs"])
    goal = ends.goal(volume, nearby.in_stored_field(store, volume, ends.snap or 0), bounds.closest)
    route_to = functools.partial(chunked.route, given.file)
    outcome = attempt_in_stored_field(store, volume, route_to, goal, bounds)
    unreached = wording.no_route(bounds.limit, store.radius, has_costs)
    unreached += "; the field does not reach there" if bounds.limit is None else ""
    return _Answer(volume, outcome, has_costs, None, [] if outcome.arrives else [unreached])


def _print(
    answer: _Answer,
    measured: MeasuredRoute | None,
    world: bool,
    measures: bool,
    closest: bool,
    as_json: bool,
) -> None:
    from voxpath.cli import wording

    volume, outcome, lines = answer.volume, answer.outcome, list(answer.why_none)
    if outcome.stops_short:
        lines.append(wording.stops_short(outcome, volume.frame))
    if as_json:
        values = wording.route_values(outcome.route, answer.has_costs)
        if measures:
            values |= wording.measured_values(measured, volume.frame)
        if closest:
            values |= wording.closest_values(outcome)
        click.echo(json.dumps(values))
    elif outcome.route:
        lines += wording.route_lines(outcome.route, volume, answer.has_costs)
        if measured:
            lines += wording.measured_lines(measured, world, with_length=not answer.has_costs)
    if lines:
        heading = f"dungeon {volume.dungeon}: " if volume.dungeon else ""
        click.echo(heading + "\n".join(lines), err=as_json)


@click.command()
@route_ends
@_with_bounds
@_centreline_option
@reads_grid
@click.option(
    "--distances", is_flag=True, help="Put the distance from the start in each cell; needs no goal."
)
@click.option("-o", "--output", metavar="OUT", help="Write a .png or .html picture here.")
def show(
    given: GridFile,
    ends: Ends,
    bounds: Bounds,
    centreline: bool,
    distances: bool,
    output: str | None,
) -> int:
    """Draw the grid and a shortest route.

    It draws in the terminal, unless there is an OUT.

    \b
    Example:
      voxpath show examples/tower.txt --dungeon 1
    """
    from voxpath import formats
    from voxpath.cli import wording
    from voxpath.formats.faults import naming_file
    from voxpath.pictures import internal as pictures

    if _is_stored_field(given):
        raise click.UsageError(
            f"{given.file}: show does not take a stored field; give it the grid that the field "
            "was made from, or trace a route in the field with `voxpath route`"
        )

    def ask(volume: Volume) -> tuple[_Question, Selection | None]:
        """Return the question, and its goal unless only distances are wanted."""
        measures, needs_goal = ends.needs_placing or centreline, bounds.closest or not distances
        asked = _question(given, volume, ends, bounds, centreline, measures, True, needs_goal)
        return asked, asked.goal if needs_goal or ends.goals or not asked.goal.is_empty else None

    if output:
        with naming_file(output):
            write = pictures.writer_for(Path(output).suffix)
        with formats.whole_file(output, given.inputs) as draft:
            volume = given.volume()
            asked, goal = ask(volume)
            title = Path(volume.source).name + volume.place.removeprefix(volume.source)
            with feedback.progress_bar(), naming_file(volume.place):
                scene = pictures.search(
                    asked.grid,
                    asked.start,
                    goal,
                    title,
                    bounds,
                    volume.frame,
                    distances,
                    volume.values,
                )
            write(scene, draft)
        feedback.say(f"Wrote {output}, with {given.spacing_note(volume)}")
        if scene.outcome.stops_short:
            feedback.say(wording.stops_short(scene.outcome, volume.frame))
        _after_picture(asked, scene.outcome, volume, ends.world)
        return int(scene.is_trapped)
    status = 0
    for volume in given.volumes():
        asked, goal = ask(volume)
        with feedback.progress_bar(), naming_file(volume.place):
            text, outcome = pictures.text_and_outcome(
                asked.grid, asked.start, goal, *feedback.terminal(), bounds, volume.frame, distances
            )
        if volume.dungeon and not given.dungeon:
            click.echo("\n" * (volume.dungeon > 1) + f"Dungeon {volume.dungeon}")
        click.echo(text)
        _after_picture(asked, outcome, volume, ends.world)
        status |= goal is not None and not outcome.arrives
    if volume.frame.spacing:
        click.echo(given.spacing_note(volume))
    return status


def _after_picture(asked: _Question, outcome: Outcome, volume: Volume, world: bool) -> None:
    """Print the route's measures if they are wanted, and advice if it does not arrive."""
    from voxpath.cli import wording
    from voxpath.formats.measures import measure
    from voxpath.formats.outcome import are_parted_by_corners

    grid, start, goal, bounds, clearance = asked
    if outcome.route and clearance is not None:
        measured = measure(outcome.route, volume.frame, clearance)
        click.echo("\n".join(wording.measured_lines(measured, world, with_length=True)))
    is_trapped = not (outcome.arrives or goal.is_empty)
    if is_trapped and are_parted_by_corners(grid, start, goal, bounds):
        feedback.say(f"the start and the goal {wording.CUT_CORNERS_ADVICE}")


@click.command()
@reads_grid
@click.argument("queries_file", metavar="QUERIES")
@click.option("-o", "--output", metavar="OUT", help="Write the CSV here, not to standard output.")
def batch(given: GridFile, queries_file: str, output: str | None) -> int:
    """Find the distance between many pairs of cells, as CSV.

    QUERIES is a .3dscen or .map.scen file, or a CSV with a start and a goal on each row. Lengths
    that it lists are checked.

    \b
    Example:
      voxpath batch examples/hangar.3dmap examples/queries.csv
    """
    from voxpath import formats

    with ExitStack() as stack:
        table = sys.stdout
        if output:
            draft = stack.enter_context(formats.whole_file(output, [*given.inputs, queries_file]))
            table = stack.enter_context(draft.open("w"))
        volume = given.volume()
        queries = formats.read_queries(queries_file, volume.frame, volume.shape)
        grid = given.grid(volume)
        with feedback.progress_bar(), queries.naming_lines(queries_file):
            lengths = grid.distances(queries.starts, queries.goals)
        queries.write_csv(table, lengths)
    feedback.say(given.spacing_note(volume))
    if given.cost:
        feedback.say("the lengths are cost-weighted")
    if queries.lengths is None:
        return 0
    wrong = queries.mismatches(lengths)
    feedback.say(f"{len(lengths) - len(wrong):,} of {len(lengths):,} matched the listed lengths")
    for row in wrong[:5]:
        listed, found = queries.lengths[row], lengths[row]
        feedback.say(f"{queries_file}: line {queries.lines[row]}: lists {listed}, found {found}")
    return int(len(wrong) > 0)
