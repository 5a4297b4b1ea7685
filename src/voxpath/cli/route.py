"""The route command, on a grid or on a stored field."""

from __future__ import annotations

import functools
import json
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from voxpath._messages import counted
from voxpath.cli import feedback, wording
from voxpath.cli.options import json_option
from voxpath.cli.request import Request, asks_for_route

if TYPE_CHECKING:
    from voxpath.formats import Volume
    from voxpath.formats.measures import MeasuredRoute
    from voxpath.formats.outcome import Outcome


class _Answer(NamedTuple):
    volume: Volume
    outcome: Outcome
    has_costs: bool
    measured: MeasuredRoute | None
    why_none: list[str]  # the lines to print if no route arrives


@click.command()
@asks_for_route
@json_option
@click.option(
    "-o", "--output", metavar="OUT", help="Write the route here too: .csv, .vtk or .mrk.json"
)
def route(request: Request, as_json: bool, output: str | None) -> int:
    """Print a shortest route: its length, steps and directions.

    FILE is a grid, or a .zarr field, whose routes begin at its sources.

    \b
    Example:
      voxpath route examples/hangar.3dmap --from 0,0,0 --to 15,11,7
    """
    from voxpath.formats.outputs.routes import route_writer

    given, status = request.given, 0
    is_measured = request.wants_measures or output is not None
    with ExitStack() as stack:
        write = None if output is None else stack.enter_context(route_writer(output, given.inputs))
        if request.is_for_stored_field:
            answers = iter([_stored_answer(request, is_measured)])
        else:
            volumes = iter([given.volume()]) if write else given.volumes()
            answers = (_answer(request, volume, is_measured) for volume in volumes)
        for answer in answers:
            if write and answer.measured:
                write(answer.measured)
            _print(answer, request, is_measured, as_json)
            status |= not answer.outcome.arrives
    click.echo(given.spacing_note(answer.volume), err=as_json)
    if write and answer.outcome.stops_short:
        feedback.say(f"Wrote {output}, which stops short of the goal")
    elif write:
        feedback.say(f"{output} was not written" if status else f"Wrote {output}")
    return status


def _answer(request: Request, volume: Volume, is_measured: bool) -> _Answer:
    from voxpath.formats.faults import naming_file
    from voxpath.formats.measures import measure
    from voxpath.formats.outcome import are_parted_by_corners, attempt
    from voxpath.grid.internal import count_reachable, has_costs

    grid, start, goal, clearance = request.question(volume, is_measured)
    bounds, why_none = request.bounds, []
    with feedback.progress_bar(), naming_file(volume.place):
        outcome = attempt(grid, start, goal, bounds)
        if not outcome.arrives:
            why_none.append(wording.no_route(bounds.limit, grid.radius, has_costs(grid)))
            if bounds.limit is None:  # counting would search past the limit
                reachable = counted(count_reachable(grid, start), "cell")
                why_none[0] += f"; the start can reach {reachable}"
            if are_parted_by_corners(grid, start, goal, bounds):
                why_none.append(f"the start and the goal {wording.CUT_CORNERS_ADVICE}")
    found = outcome.route
    measured = measure(found, volume.frame, clearance) if found and is_measured else None
    return _Answer(volume, outcome, has_costs(grid), measured, why_none)


def _stored_answer(request: Request, is_measured: bool) -> _Answer:
    given, ends, bounds = request.given, request.ends, request.bounds
    unfit = ["--from"] * bool(ends.starts) + given.flags + ["--centreline"] * request.centreline
    if unfit or not ends.goals:
        fault = f", so it takes no {' or '.join(unfit)}" if unfit else ""
        raise click.UsageError(
            f"{given.file}: a field has its sources and rules already{fault}; give only --to"
        )
    from voxpath import chunked
    from voxpath.formats import nearby
    from voxpath.formats.faults import DAMAGED, naming_file
    from voxpath.formats.field_store import FieldStore
    from voxpath.formats.measures import measure
    from voxpath.formats.outcome import attempt_in_stored_field

    store = FieldStore(Path(given.file))
    with naming_file(given.file, DAMAGED):
        store.check_finished()
    volume, has_costs = given.volume(), bool(store.record()["costs"])
    goal = ends.goal(volume, nearby.in_stored_field(store, volume, ends.snap or 0), bounds.closest)
    route_to = functools.partial(chunked.route, given.file)
    outcome = attempt_in_stored_field(store, volume, route_to, goal, bounds)
    unreached = wording.no_route(bounds.limit, store.radius, has_costs)
    unreached += "; the field does not reach there" if bounds.limit is None else ""
    found = outcome.route
    measured = measure(found, volume.frame, None) if found and is_measured else None
    return _Answer(volume, outcome, has_costs, measured, [] if outcome.arrives else [unreached])


def _print(answer: _Answer, request: Request, is_measured: bool, as_json: bool) -> None:
    volume, outcome, has_costs, measured, why_none = answer
    lines = list(why_none)
    if outcome.stops_short:
        lines.append(wording.stops_short(outcome, volume.frame))
    if as_json:
        values = wording.route_values(outcome.route, has_costs)
        if is_measured:
            values |= wording.measured_values(measured, volume.frame)
        if request.closest:
            values |= wording.closest_values(outcome)
        click.echo(json.dumps(values))
    elif outcome.route:
        lines += wording.route_lines(outcome.route, volume, has_costs)
        if measured:
            lines += wording.measured_lines(measured, request.ends.world, with_length=not has_costs)
    if lines:
        heading = f"dungeon {volume.dungeon}: " if volume.dungeon else ""
        click.echo(heading + "\n".join(lines), err=as_json)
