"""The batch command: a distance for each row of a file of queries."""

import sys
from contextlib import ExitStack

import click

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
