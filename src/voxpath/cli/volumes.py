"""The commands about whole volumes, which can also work chunk by chunk: field, tortuosity."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from voxpath.cli import feedback
from voxpath.cli.options import CellText, GridFile, cell_option, json_option, on_cluster, reads_grid

if TYPE_CHECKING:
    from voxpath.chunked.internal import VolumeOnCluster
    from voxpath.formats import Volume


def _is_chunked(workers: int | None, scheduler: str | None, chunk: int | None) -> bool:
    if workers and scheduler is not None:
        raise click.UsageError("give --workers or --scheduler, not both")
    if chunk is not None and not workers and scheduler is None:
        raise click.UsageError("--chunk needs --workers N or --scheduler ADDRESS")
    return bool(workers or scheduler is not None)


@contextmanager
def _on_cluster(given: GridFile, volume: Volume, **cluster: Any) -> Iterator[VolumeOnCluster]:
    from voxpath.chunked import internal

    moves = volume.moves(given.neighbours, given.cut_corners)
    with (
        internal.on_cluster(volume, given.open, moves, given.cost, **cluster) as job,
        feedback.progress_bar(),
    ):
        yield job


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

    is_chunked, volume = _is_chunked(**cluster), given.volume()
    if not sources and volume.start is None:
        raise click.UsageError(f"{volume.source}: marks no start; give --from")
    with naming_file(volume.place):
        chosen = select(sources or volume.start, volume.shape, "source")
    if is_chunked:
        with _on_cluster(given, volume, **cluster) as job:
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


@click.command()
@click.option("--axis", metavar="N", type=click.IntRange(0, 2), help="0, 1 or 2; by default all.")
@reads_grid
@json_option
@on_cluster
def tortuosity(given: GridFile, axis: int | None, as_json: bool, **cluster: Any) -> int:
    """Print geodesic tortuosity, porosity and through fraction.

    \b
    Example:
      voxpath tortuosity examples/pores.tif --open 0
    """
    from voxpath.cli import wording
    from voxpath.formats.faults import naming_file
    from voxpath.grid.internal import would_join_by_cutting_corners
    from voxpath.grid.selection import Selection

    is_chunked, volume = _is_chunked(**cluster), given.volume()
    # An axis of one cell has no tortuosity: it is an error only if there is no other to report.
    axes = [along for along in range(3) if volume.shape[along] > 1] or [0]
    axes = axes if axis is None else [axis]
    if is_chunked:
        with _on_cluster(given, volume, **cluster) as job, naming_file(volume.place):
            results = job.tortuosities(axes)
    else:
        grid = given.grid(volume, for_field=True)
        with feedback.progress_bar(), naming_file(volume.place):
            results = [grid.tortuosity(along) for along in axes]
            for along, result in zip(axes, results, strict=True):
                ends = (0, grid.shape[along] - 1)
                faces = (Selection.face(grid.shape, along, end) for end in ends)
                if result.min == math.inf and would_join_by_cutting_corners(grid, *faces):
                    feedback.say(f"the faces of axis {along} {wording.CUT_CORNERS_ADVICE}")
    if as_json:
        for along, result in zip(axes, results, strict=True):
            click.echo(wording.tortuosity_json(along, result, bool(given.cost)))
    else:
        click.echo(wording.tortuosity_table(dict(zip(axes, results, strict=True))))
    if given.cost:
        click.echo("mean and min are cost-weighted, and so are not ratios of lengths", err=as_json)
    click.echo(given.spacing_note(volume), err=as_json)
    return 0
