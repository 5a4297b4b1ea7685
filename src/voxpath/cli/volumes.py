"""The field command, which can also work chunk by chunk."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import click

from voxpath.cli import feedback
from voxpath.cli.cluster import cluster_job, wants_chunks
from voxpath.cli.options import CellText, GridFile, cell_option, on_cluster, reads_grid

if TYPE_CHECKING:
    pass


@click.command()
@cell_option("--from", "sources", "A source; a dungeon's S by default.")
@click.option("-o", "--output", metavar="OUT", required=True, help=".npy, .tif, .nii(.gz) or .zarr")
@click.option("--limit", metavar="LENGTH", type=float, help="Search no farther than this.")
@click.option(
    "--fill",
    metavar="VALUE",
    default=math.inf,
    help="Write this in rock and where unreached, in place of inf.",
)
@reads_grid
@on_cluster
def field(
    given: GridFile,
    sources: list[CellText],
    output: str,
    limit: float | None,
    fill: float,
    **cluster: Any,
) -> int:
    """Write the distance from the nearest source to every cell.

    \b
    Example:
      voxpath field examples/pores.tif --open 0 --from 0,:,: -o field.tif
    """
    from voxpath import formats
    from voxpath.formats.faults import naming_file
    from voxpath.grid.selection import select

    is_chunked, volume = wants_chunks(**cluster), given.volume()
    if not sources and volume.start is None:
        raise click.UsageError(f"{volume.source}: marks no start; give --from")
    with naming_file(volume.place):
        chosen = select(sources or volume.start, volume.shape, "source")
    if is_chunked:
        with cluster_job(given, volume, **cluster) as job:
            job.write_field(chosen, output, limit, fill)
    else:
        with formats.field_writer(output, given.inputs, fill) as write:
            grid = given.grid(volume, for_field=True)
            with feedback.progress_bar(), naming_file(volume.place):
                write(grid.field(chosen, limit), volume.frame)
    feedback.say(f"Wrote {output}, with {given.spacing_note(volume)}")
    if given.cost:
        feedback.say("the distances are cost-weighted")
    return 0
