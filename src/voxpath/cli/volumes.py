"""The field command, which can also work chunk by chunk."""

from __future__ import annotations

import math
from typing import Any

import click

from voxpath.cli import feedback
from voxpath.cli.cluster import cluster_job, wants_chunks
from voxpath.cli.ends import Ends, field_sources
from voxpath.cli.options import GridFile, on_cluster, reads_grid


@click.command()
@field_sources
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
    ends: Ends,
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
    from voxpath.formats import nearby
    from voxpath.formats.faults import naming_file
    from voxpath.grid.selection import select

    is_chunked, volume = wants_chunks(**cluster), given.volume()
    if not ends.starts and volume.start is None:
        raise click.UsageError(f"{volume.source}: marks no start; give --from")
    if is_chunked:
        if ends.needs_placing:
            nearest_open = nearby.in_volume(volume, given.open, given.cost, ends.snap or 0)
            chosen = ends.start(volume, nearest_open, "source")
        else:  # then only the workers need read the volume
            with naming_file(volume.place):
                chosen = select(ends.starts or volume.start, volume.shape, "source")
        with cluster_job(given, volume, **cluster) as job:
            job.write_field(chosen, output, limit, fill)
    else:
        with formats.field_writer(output, given.inputs, fill) as write:
            grid = given.grid(volume, for_field=True)
            chosen = ends.start(volume, grid.nearest_open, "source")
            with feedback.progress_bar(), naming_file(volume.place):
                write(grid.field(chosen, limit), volume.frame)
    feedback.say(f"Wrote {output}, with {given.spacing_note(volume)}")
    if given.cost:
        feedback.say("the distances are cost-weighted")
    return 0
