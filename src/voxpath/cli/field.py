"""The field command, which can also work chunk by chunk."""

from __future__ import annotations

import math
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING

import click

from voxpath.cli import feedback, wording
from voxpath.cli.cluster import ClusterFlags, on_cluster, put_on
from voxpath.cli.ends import Ends, field_sources
from voxpath.cli.options import GridFile, reads_grid

if TYPE_CHECKING:
    from voxpath.formats import Volume
    from voxpath.formats.seeds import SeedTally
    from voxpath.grid.selection import Selection


@click.command()
@field_sources
@click.option("--seeds", metavar="FILE", help="Sources from an image: its cells that are not 0.")
@click.option("-o", "--output", metavar="OUT", required=True, help=".npy, .tif, .nii(.gz) or .zarr")
@click.option(
    "--nearest",
    metavar="OUT",
    help="Also write the nearest source's label, or its number from 1; 0 where unreached.",
)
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
    seeds: str | None,
    output: str,
    nearest: str | None,
    limit: float | None,
    fill: float,
    cluster_flags: ClusterFlags,
) -> int:
    """Write the distance from the nearest source to every cell.

    \b
    Example:
      voxpath field examples/pores.tif --open 0 --from 0,:,: -o field.tif
    """
    from voxpath.formats.seeds import seed_volume

    is_chunked = cluster_flags.want_chunks()
    if seeds is not None and ends.starts:
        raise click.UsageError("give --from or --seeds, not both")
    if seeds is not None and ends.needs_placing:
        raise click.UsageError("--world and --snap apply to --from, and not to --seeds")
    if is_chunked and nearest is not None:
        raise click.UsageError(
            "chunked work cannot make --nearest; leave that out, or work in memory"
        )
    volume = given.volume()
    if seeds is None and not ends.starts and volume.start is None:
        raise click.UsageError(f"{volume.source}: marks no start; give --from or --seeds")
    image = None if seeds is None else seed_volume(seeds, volume)
    job = _Job(given, volume, ends, image, output, limit, fill)
    tally = job.run_in_chunks(cluster_flags) if is_chunked else job.run_in_memory(nearest)
    if image and tally:
        feedback.say(wording.seeds_used(tally))
    feedback.say(f"Wrote {output}, with {given.spacing_note(volume)}")
    if given.cost:
        feedback.say("the distances are cost-weighted")
    if nearest is not None:
        feedback.say(f"Wrote {nearest}, with the nearest source's {'label' if image else 'number'}")
    return 0


@dataclass(frozen=True)
class _Job:
    given: GridFile
    volume: Volume
    ends: Ends
    seeds: Volume | None
    output: str
    limit: float | None
    fill: float

    def run_in_chunks(self, cluster_flags: ClusterFlags) -> SeedTally:
        from voxpath.formats import nearby
        from voxpath.formats.ends import select_cells
        from voxpath.formats.faults import naming_file

        given, volume, ends = self.given, self.volume, self.ends
        sources: Selection | Volume
        if self.seeds:
            sources = self.seeds
        elif ends.needs_placing:
            ground = nearby.in_volume(volume, given.open, given.cost, ends.snap or 0, given.radius)
            sources = ends.start(volume, ground, "source")
        else:  # then only the workers need read the volume
            with naming_file(volume.place):
                sources = select_cells(ends.starts or [volume.start or ()], volume, "source")
        with cluster_flags.cluster() as cluster:
            chunked = put_on(cluster, given, volume)
            with feedback.progress_bar():
                return chunked.write_field(sources, self.output, self.limit, self.fill)

    def run_in_memory(self, nearest: str | None) -> SeedTally | None:
        from voxpath.formats import field_writer
        from voxpath.formats.ends import Ground
        from voxpath.formats.faults import naming_file
        from voxpath.formats.outputs.labels import label_writer
        from voxpath.formats.seeds import Seeds, nearest_labels

        volume, write_labels = self.volume, None
        inputs = self.given.inputs + ([self.seeds.source] if self.seeds else [])
        # Neither output appears until both are written.
        with ExitStack() as stack:
            write_field = stack.enter_context(field_writer(self.output, inputs, self.fill))
            if nearest is not None:
                write_labels = stack.enter_context(label_writer(nearest, inputs, self.output))
            grid = self.given.grid(volume, for_field=True)
            seeds = Seeds.read(self.seeds) if self.seeds else None
            labels = seeds.labels() if seeds and write_labels else None
            sources = seeds.mask if seeds else self.ends.start(volume, Ground.of(grid), "source")
            with feedback.progress_bar(), naming_file(volume.place):
                found = grid.field(sources, self.limit)
                tally = seeds.checked_tally(found) if seeds else None
                if write_labels:  # first, since writing the field may put --fill into it
                    write_labels(nearest_labels(found, labels), volume.frame)
                write_field(found, volume.frame)
        return tally
