"""The batch command: a distance for each row of a file of queries."""

import sys

import click

import voxpath
from voxpath.cli import feedback
from voxpath.cli.options import GridFile, reads_grid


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
    voxpath.formats.check_output(output or None, "distances", [*given.inputs, queries_file])
    scan = given.load()
    with feedback.progress_bar():
        answers = scan.batch(queries_file)
    if output:
        scan.save(answers, output)
    else:
        voxpath.formats.write_answers(sys.stdout, answers)
    feedback.say(given.spacing_note(scan))
    if given.cost:
        feedback.say("the lengths are cost-weighted")
    if (wrong := answers.mismatches) is not None:
        total = len(answers.lengths)
        feedback.say(f"{total - len(wrong):,} of {total:,} matched the listed lengths")
        for line, listed, found in wrong[:5]:
            feedback.say(f"{queries_file}: line {line}: lists {listed}, found {found}")
    return int(bool(wrong))
