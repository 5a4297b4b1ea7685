"""The commands about routes: route, show, batch."""

from __future__ import annotations

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from voxpath.cli import feedback
from voxpath.cli.options import CellText, GridFile, json_option, reads_grid, route_ends

if TYPE_CHECKING:
    from voxpath.formats import Volume
    from voxpath.grid import Grid
    from voxpath.grid.selection import Selection


def _ends(
    volume: Volume, starts: list[CellText], goals: list[CellText]
) -> tuple[Selection, Selection]:
    from voxpath.formats.faults import naming_file
    from voxpath.grid.selection import select

    if volume.start is None and not (starts and goals):
        raise click.UsageError(f"{volume.source}: marks no start or exit; give --from and --to")
    with naming_file(volume.place):
        return (
            select(starts or volume.start, volume.shape, "start"),
            select(goals or volume.exits, volume.shape, "goal"),
        )


@click.command()
@route_ends
@reads_grid
@json_option
def route(given: GridFile, starts: list[CellText], goals: list[CellText], as_json: bool) -> int:
    """Print a shortest route: its length, steps and directions.

    FILE is a grid, or a .zarr field, whose routes begin at its sources.

    \b
    Example:
      voxpath route examples/hangar.3dmap --from 0,0,0 --to 15,11,7
    """
    from voxpath.cli import wording
    from voxpath.formats.faults import naming_file
    from voxpath.formats.field_store import FieldStore
    from voxpath.grid.internal import count_reachable, would_join_by_cutting_corners

    if FieldStore(Path(given.file)).is_ours and given.open is None:
        return _stored_route(given, starts, goals, as_json)
    status, has_costs = 0, bool(given.cost)
    for volume in given.volumes():
        start, goal = _ends(volume, starts, goals)
        grid = given.grid(volume)
        with feedback.progress_bar(), naming_file(volume.place):
            found = grid.route(start, goal)
            if found:
                lines = [] if as_json else list(wording.route_lines(found, volume, has_costs))
            else:
                reachable = wording.counted(count_reachable(grid, start), "cell")
                lines = [f"no route; the start can reach {reachable}"]
                if would_join_by_cutting_corners(grid, start, goal):
                    lines.append(f"the start and the goal {wording.CUT_CORNERS_ADVICE}")
        if as_json:
            click.echo(wording.route_json(found, has_costs))
        if lines:
            heading = f"dungeon {volume.dungeon}: " if volume.dungeon else ""
            click.echo(heading + "\n".join(lines), err=as_json)
        status |= not found
    click.echo(given.spacing_note(volume), err=as_json)
    return status


def _stored_route(
    given: GridFile, starts: list[CellText], goals: list[CellText], as_json: bool
) -> int:
    if starts or given.has_flags or not goals:
        raise click.UsageError(
            f"{given.file}: a field has its sources and rules already; give only --to"
        )
    from voxpath import chunked
    from voxpath.cli import wording
    from voxpath.formats.field_store import FieldStore

    found, volume = chunked.route(given.file, goals), given.volume()
    has_costs = bool(FieldStore(Path(given.file)).mark()["costs"])
    if as_json:
        click.echo(wording.route_json(found, has_costs))
    else:
        unreached = ["no route; the field does not reach there"]
        click.echo("\n".join(wording.route_lines(found, volume, has_costs) if found else unreached))
    click.echo(given.spacing_note(volume), err=as_json)
    return int(not found)


@click.command()
@route_ends
@reads_grid
@click.option("-o", "--output", metavar="OUT", help="Write a .png or .html picture here.")
def show(given: GridFile, starts: list[CellText], goals: list[CellText], output: str | None) -> int:
    """Draw the grid and a shortest route.

    It draws in the terminal, unless there is an OUT.

    \b
    Example:
      voxpath show examples/tower.txt --dungeon 1
    """
    from voxpath import formats
    from voxpath.formats.faults import naming_file
    from voxpath.pictures import internal as pictures

    if output:
        with naming_file(output):
            write = pictures.writer_for(Path(output).suffix)
        with formats.whole_file(output, given.inputs) as draft:
            volume = given.volume()
            ends, grid = _ends(volume, starts, goals), given.grid(volume, for_field=True)
            title = Path(volume.source).name + volume.place.removeprefix(volume.source)
            with feedback.progress_bar(), naming_file(volume.place):
                scene = pictures.search(grid, *ends, title)
            write(scene, draft)
        feedback.say(f"Wrote {output}, with {given.spacing_note(volume)}")
        if not scene.route:
            _advise_on_corners(grid, *ends)
        return int(not scene.route)
    status = 0
    for volume in given.volumes():
        ends, grid = _ends(volume, starts, goals), given.grid(volume, for_field=True)
        with feedback.progress_bar(), naming_file(volume.place):
            text, found = pictures.text_and_route(grid, *ends, *feedback.terminal())
        if volume.dungeon and not given.dungeon:
            click.echo("\n" * (volume.dungeon > 1) + f"Dungeon {volume.dungeon}")
        click.echo(text)
        if not found:
            _advise_on_corners(grid, *ends)
        status |= not found
    if volume.frame.spacing:
        click.echo(given.spacing_note(volume))
    return status


def _advise_on_corners(grid: Grid, start: Selection, goal: Selection) -> None:
    from voxpath.cli import wording
    from voxpath.grid.internal import would_join_by_cutting_corners

    if would_join_by_cutting_corners(grid, start, goal):
        feedback.say(f"the start and the goal {wording.CUT_CORNERS_ADVICE}")


@click.command()
@reads_grid
@click.argument("queries_file", metavar="QUERIES")
@click.option("-o", "--output", metavar="OUT", help="Write the CSV here, not to standard output.")
def batch(given: GridFile, queries_file: str, output: str | None) -> int:
    """Find the distance between many pairs of cells, as CSV.

    QUERIES is a .3dscen file, or a CSV with six integers a row. Lengths that it lists are checked.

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
        queries, grid = formats.read_queries(queries_file, volume.frame), given.grid(volume)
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
