"""The show command: a picture in the terminal, or in a file."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from voxpath.cli import feedback, wording
from voxpath.cli.request import Question, Request, asks_for_route

if TYPE_CHECKING:
    from voxpath.formats import Volume
    from voxpath.formats.outcome import Outcome
    from voxpath.grid.selection import Selection


@click.command()
@asks_for_route
@click.option(
    "--distances", is_flag=True, help="Put the distance from the start in each cell; needs no goal."
)
@click.option("-o", "--output", metavar="OUT", help="Write a .png or .html picture here.")
def show(request: Request, distances: bool, output: str | None) -> int:
    """Draw the grid and a shortest route.

    It draws in the terminal, unless there is an OUT.

    \b
    Example:
      voxpath show examples/tower.txt --dungeon 1
    """
    if request.is_for_stored_field:
        raise click.UsageError(
            f"{request.given.file}: show does not take a stored field; give it the grid that the "
            "field was made from, or trace a route in the field with `voxpath route`"
        )
    if output:
        return _show_in_file(request, distances, output)
    return _show_in_terminal(request, distances)


def _show_in_file(request: Request, is_numbered: bool, output: str) -> int:
    from voxpath.formats import whole_file
    from voxpath.formats.faults import naming_file
    from voxpath.pictures.internal import search, writer_for

    given, bounds = request.given, request.bounds
    with naming_file(output):
        write = writer_for(Path(output).suffix)
    with whole_file(output, given.inputs) as draft:
        volume = given.volume()
        asked, goal = _ask(request, volume, is_numbered)
        title = Path(volume.source).name + volume.place.removeprefix(volume.source)
        with feedback.progress_bar(), naming_file(volume.place):
            scene = search(
                asked.grid,
                asked.start,
                goal,
                title,
                bounds,
                volume.frame,
                is_numbered,
                volume.values,
            )
        write(scene, draft)
    feedback.say(f"Wrote {output}, with {given.spacing_note(volume)}")
    if scene.outcome.stops_short:
        feedback.say(wording.stops_short(scene.outcome, volume.frame))
    _after_picture(request, asked, scene.outcome, volume)
    return int(scene.is_trapped)


def _show_in_terminal(request: Request, is_numbered: bool) -> int:
    from voxpath.formats.faults import naming_file
    from voxpath.pictures.internal import text_and_outcome

    given, bounds, status = request.given, request.bounds, 0
    width, colour = feedback.terminal()
    for volume in given.volumes():
        asked, goal = _ask(request, volume, is_numbered)
        with feedback.progress_bar(), naming_file(volume.place):
            text, outcome = text_and_outcome(
                asked.grid, asked.start, goal, width, colour, bounds, volume.frame, is_numbered
            )
        if volume.dungeon and not given.dungeon:
            click.echo("\n" * (volume.dungeon > 1) + f"Dungeon {volume.dungeon}")
        click.echo(text)
        _after_picture(request, asked, outcome, volume)
        status |= goal is not None and not outcome.arrives
    if volume.frame.spacing:
        click.echo(given.spacing_note(volume))
    return status


def _ask(request: Request, volume: Volume, is_numbered: bool) -> tuple[Question, Selection | None]:
    """Return the question, and its goal unless only distances are wanted."""
    needs_goal = request.closest or not is_numbered
    asked = request.question(volume, request.wants_measures, for_field=True, needs_goal=needs_goal)
    has_goal = needs_goal or request.ends.goals or not asked.goal.is_empty
    return asked, asked.goal if has_goal else None


def _after_picture(request: Request, asked: Question, outcome: Outcome, volume: Volume) -> None:
    """Print the route's measures if they are wanted, and advice if it does not arrive."""
    from voxpath.formats.measures import measure
    from voxpath.formats.outcome import are_parted_by_corners

    grid, start, goal, clearance = asked
    if outcome.route and clearance is not None:
        measured = measure(outcome.route, volume.frame, clearance)
        lines = wording.measured_lines(measured, request.ends.world, with_length=True)
        click.echo("\n".join(lines))
    is_trapped = not (outcome.arrives or goal.is_empty)
    if is_trapped and are_parted_by_corners(grid, start, goal, request.bounds):
        feedback.say(f"the start and the goal {wording.CUT_CORNERS_ADVICE}")
