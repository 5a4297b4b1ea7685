"""The show command: a picture in the terminal, or in a file."""

import click

import voxpath
from voxpath.cli import feedback, wording
from voxpath.cli.request import Request, asks_for_route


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
    given, status, (width, colour) = request.given, 0, feedback.terminal()
    if given.is_stored_field:
        raise click.UsageError(
            f"{given.file}: show does not take a stored field; give it the grid that the "
            "field was made from, or trace a route in the field with `voxpath route`"
        )
    if output:
        voxpath.pictures.check_output(output, given.inputs)
    for scan in request.scans(only_one=bool(output)):
        start, goal = request.ends_in(scan)
        has_goal = bool(goal or request.closest or not distances or scan.exits)
        line = request.line(scan, start, goal, request.wants_measures) if has_goal else None
        options = {"line": line, "distances": distances, **request.bounds}
        if output:
            with feedback.progress_bar():
                voxpath.pictures.save(scan, start, goal, path=output, **options)
            feedback.say(f"Wrote {output}, with {given.spacing_note(scan)}")
            if line and line.gap:
                feedback.say(wording.stops_short(line, scan))
        else:
            text = voxpath.pictures.text(scan, start, goal, width=width, colour=colour, **options)
            if scan.dungeon and not given.dungeon:
                click.echo("\n" * (scan.dungeon > 1) + f"Dungeon {scan.dungeon}")
            click.echo(text)
        if line and request.wants_measures:
            click.echo("\n".join(wording.measured_lines(line, scan, request.ends.world, True)))
        if has_goal and not wording.arrives(line):
            status = 1
            for advice in request.advice(scan, start, goal):
                feedback.say(advice)
    if not output and scan.frame.spacing:
        click.echo(given.spacing_note(scan))
    return status
