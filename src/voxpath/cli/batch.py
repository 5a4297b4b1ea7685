"""The batch command: a distance for each row of a file of queries."""

import sys

import click

import voxpath
from voxpath._messages import conditions
from voxpath.cli import feedback
from voxpath.cli.options import GridFile, checked_length, reads_grid


@click.command()
@reads_grid
@click.argument("queries_file", metavar="QUERIES")
@click.option(
    "--world",
    is_flag=True,
    help="The table holds x,y,z (x,y in 2D) in the file's unit; RAS for medical formats.",
)
@click.option(
    "--limit",
    metavar="LENGTH",
    type=float,
    callback=checked_length,
    help="Search no farther than this; a longer route counts as none.",
)
@click.option("-o", "--output", metavar="OUT", help="Write the CSV here, not to standard output.")
def batch(
    given: GridFile, queries_file: str, world: bool, limit: float | None, output: str | None
) -> int:
    """Find the distance between many pairs of cells, as CSV.

    QUERIES is a .3dscen or .map.scen file, or a CSV with a start and a goal on each row. Lengths
    that it lists are checked.

    \b
    Example:
      voxpath batch examples/hangar.3dmap examples/queries.csv
    """
    voxpath.formats.check_output(output or None, "distances", [*given.inputs, queries_file])
    scan = given.load()
    with feedback.progress_bar():
        answers = scan.batch(queries_file, world=world, limit=limit)
    if output:
        scan.save(answers, output)
    else:
        voxpath.formats.write_answers(sys.stdout, answers)
    feedback.say(given.spacing_note(scan))
    if given.cost:
        feedback.say("the lengths are cost-weighted")
    if limit is not None:
        feedback.say(f"inf means no route{conditions(limit, scan.radius, bool(given.cost))}")
    if (wrong := answers.mismatches) is not None:
        total = len(answers.lengths)
        feedback.say(f"{total - len(wrong):,} of {total:,} matched the listed lengths")
        for line, listed, found in wrong[:5]:
            feedback.say(f"{queries_file}: line {line}: lists {listed}, found {found}")
    return int(bool(wrong))
