"""The field command, which can also work chunk by chunk."""

import click

import voxpath
from voxpath._messages import counted
from voxpath.cli import feedback
from voxpath.cli.cluster import ClusterFlags, on_cluster
from voxpath.cli.ends import Ends, field_sources
from voxpath.cli.options import GridFile, reads_grid


@click.command()
@field_sources
@click.option("--seeds", metavar="FILE", help="Sources from an image: its cells that are not 0.")
@click.option(
    "-o", "--output", metavar="OUT", required=True, help=".npy, .tif, .nii(.gz), .nrrd or .zarr"
)
@click.option(
    "--nearest",
    metavar="OUT",
    help="Also write the nearest source's label, or its number from 1; 0 where unreached.",
)
@click.option("--limit", metavar="LENGTH", type=float, help="Search no farther than this.")
@click.option(
    "--fill",
    metavar="VALUE",
    type=float,
    help="Write this in rock and where unreached. [default: inf, but -1 in a NIfTI]",
)
@reads_grid
@on_cluster
def field(
    given: GridFile,
    ends: Ends,
    seeds: str | None,
    output: str,
    nearest: str | None,
    limit: float | None,
    fill: float | None,
    cluster_flags: ClusterFlags,
) -> int:
    """Write the distance from the nearest source to every cell.

    \b
    Example:
      voxpath field examples/pores.tif --open 0 --from 0,:,: -o field.tif
    """
    is_chunked = cluster_flags.want_chunks()
    if seeds is not None and ends.needs_placing:
        raise click.UsageError("--world and --snap apply to --from, and not to --seeds")
    if is_chunked and nearest is not None:
        raise click.UsageError(
            "chunked work cannot make --nearest; leave that out, or work in memory"
        )
    scan: voxpath.Loaded | voxpath.chunked.ChunkedVolume
    if is_chunked:
        scan = cluster_flags.load(given)
    else:
        inputs = [*given.inputs, *filter(None, [seeds])]
        voxpath.formats.check_field_output(output, inputs, fill, nearest)
        scan = given.load()
    sources = ends.start(scan, "source") if ends.starts or seeds is None else None
    if isinstance(scan, voxpath.Loaded):
        with feedback.progress_bar():
            found = scan.field(sources, limit, seeds=seeds)
            scan.save(found, output, fill=fill, nearest=nearest)
        tally = getattr(found, "tally", None)
    else:
        with cluster_flags.client() as client, feedback.progress_bar():
            tally = scan.field(sources, output, client=client, limit=limit, seeds=seeds, fill=fill)
    if tally and tally.used_cells < tally.cells:
        used = f"{tally.used_cells:,} of {counted(tally.cells, 'seed cell')}"
        feedback.say(f"Used {used}; the rest are in rock, or too near it")
    elif tally and tally.cells:
        feedback.say(f"Used {counted(tally.cells, 'seed cell')}")
    feedback.say(f"Wrote {output}, with {given.spacing_note(scan)}")
    if given.cost:
        feedback.say("the distances are cost-weighted")
    if nearest is not None:
        feedback.say(f"Wrote {nearest}, with the nearest source's {'label' if seeds else 'number'}")
    return 0
