"""The route command, on a grid or on a stored field."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

import click

import voxpath
from voxpath._messages import conditions, counted, option
from voxpath.cli import feedback, wording
from voxpath.cli.options import json_option
from voxpath.cli.request import Request, asks_for_route

if TYPE_CHECKING:
    from voxpath.scene.base import Scene

    # What was searched, the line, whether its length is cost-weighted, and why it does not arrive.
    _Answer = tuple[Scene, voxpath.Line | None, bool, list[str]]


@click.command()
@asks_for_route
@json_option
@click.option(
    "-o", "--output", metavar="OUT", help="Write the route too: .csv, .vtk, .mrk.json or .geojson"
)
def route(request: Request, as_json: bool, output: str | None) -> int:
    """Print a shortest route: its length, steps and directions.

    FILE is a grid, or a .zarr field, whose routes begin at its sources.

    \b
    Example:
      voxpath route examples/hangar.3dmap --from 0,0,0 --to 15,11,7
    """
    given, status = request.given, 0
    is_measured = request.wants_measures or output is not None
    voxpath.formats.check_output(output, "a route", given.inputs)
    if given.is_stored_field:
        answers = iter([_in_stored_field(request)])
    else:
        answers = (_in_grid(request, scan, is_measured) for scan in request.scans(bool(output)))
    for scan, line, is_cost_weighted, text in answers:
        if line and output is not None:
            scan.save(line, output)
        if line and line.gap:
            text.append(wording.stops_short(line, scan))
        if as_json:
            values = wording.route_values(line, scan, is_cost_weighted, is_measured)
            if request.centreline:
                values |= wording.centreline_values(line, scan)
            if request.closest:  # then a route may not be a whole one
                values["reaches_goal"] = wording.arrives(line)
                values["gap"] = wording.for_json(line and line.gap)
            click.echo(json.dumps(values))
        elif line:
            text += wording.route_lines(line, scan)
            if is_measured:
                text += wording.measured_lines(line, scan, request.ends.world, not is_cost_weighted)
        if text:
            heading = f"dungeon {scan.dungeon}: " if scan.dungeon else ""
            click.echo(heading + "\n".join(text), err=as_json)
        status |= not wording.arrives(line)
    click.echo(given.spacing_note(scan), err=as_json)
    if output is not None and line:
        feedback.say(f"Wrote {output}" + ", which stops short of the goal" * bool(line.gap))
    elif output is not None:
        feedback.say(f"{output} was not written")
    return status


def _in_grid(request: Request, scan: voxpath.Loaded, is_measured: bool) -> _Answer:
    start, goal = request.ends_in(scan)
    line = request.line(scan, start, goal, is_measured)
    is_cost_weighted = scan.grid.has_costs and not request.centreline
    if wording.arrives(line):
        return scan, line, is_cost_weighted, []
    why = f"no route{conditions(request.limit, scan.radius, is_cost_weighted)}"
    why += " by way of each --via" * bool(request.ends.vias)
    # Counting would search past the limit, and a centreline's start need not be usable.
    if request.limit is None and not (request.centreline and scan.radius):
        why += f"; the start can reach {counted(scan.count_reachable(start, goal), 'cell')}"
    return scan, line, is_cost_weighted, [why, *request.advice(scan, start, goal)]


def _in_stored_field(request: Request) -> _Answer:
    given, ends = request.given, request.ends
    unused = {"from": ends.starts or None, **given.flags, "centreline": request.centreline}
    unfit = [option(name) for name, value in unused.items() if value not in (None, False)]
    if unfit or not ends.goals:
        fault = f", so it takes no {' or '.join(unfit)}" if unfit else ""
        raise click.UsageError(
            f"{given.file}: a field has its sources and rules already{fault}; give only --to"
        )
    field = voxpath.chunked.StoredField(given.file)
    line = field.route(ends.goal(field, allow_rock=request.closest) or [], **request.bounds)
    why = f"no route{conditions(request.limit, field.radius, field.has_costs)}"
    why += "; the field does not reach there" if request.limit is None else ""
    return field, line, field.has_costs, [] if wording.arrives(line) else [why]
