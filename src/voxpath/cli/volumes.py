"""The commands about whole volumes, which can also work chunk by chunk: field, tortuosity."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from voxpath.cli import feedback
from voxpath.cli.options import CellText, GridFile, cell_option, json_option, on_cluster, reads_grid

if TYPE_CHECKING:
    from voxpath.formats import Volume


def _is_chunked(workers: int | None, scheduler: str | None, chunk: int | None) -> bool:
    if workers and scheduler is not None:
        raise click.UsageError("give --workers or --scheduler, not both")
    if chunk is not None and not workers and scheduler is None:
        raise click.UsageError("--chunk needs --workers N or --scheduler ADDRESS")
    return bool(workers or scheduler is not None)


@contextmanager
def _cluster(
    given: GridFile, volume: Volume, workers: int | None, scheduler: str | None, chunk: int | None
) -> Iterator[tuple[Any, Any]]:
    """Check the input, then yield it with a Dask client."""
    from voxpath.chunked import _cluster, _staging

    moves = volume.moves(given.neighbours, given.cut_corners, given.spacing)
    side = _staging.DEFAULT_CHUNK if chunk is None else chunk
    checked = _staging.checked_input(volume, given.open, moves, given.cost, side)
    with _cluster.connect(workers, scheduler, feedback.say_compiling) as client:  # noqa: SIM117
        with feedback.progress_bar():
            yield client, checked


@click.command()
@cell_option("--from", "sources", "A source; a dungeon's S by default.")
@click.option("-o", "--output", metavar="OUT", required=True, help=".npy, .tif, .nii(.gz) or .zarr")
@click.option("--limit", metavar="LENGTH", type=float, help="Search no farther than this.")
@reads_grid
@on_cluster
def field(
    given: GridFile, sources: list[CellText], output: str, limit: float | None, **cluster: Any
) -> int:
    """Write the distance from the nearest source to every cell.

    \b
    Example:
      voxpath field examples/pores.tif --open 0 --from 0,:,: -o field.tif
    """
    from voxpath import _regions, formats
    from voxpath.formats.faults import naming

    is_chunked, volume = _is_chunked(**cluster), given.volume()
    if not sources and volume.start is None:
        raise click.UsageError(f"{volume.source}: marks no start; give --from")
    with naming(volume.place):
        regions: Any = _regions.checked(sources or volume.start, volume.shape, "source")
    if is_chunked:
        from voxpath.chunked._field import write_field

        with _cluster(given, volume, **cluster) as (client, checked):
            write_field(client, checked, regions, Path(output), limit)
    else:
        with formats.field_writer(output, given.inputs) as write:
            grid = given.grid(volume, for_field=True)
            with feedback.searching(), naming(volume.place):
                found = grid.field(regions, limit)
                write(found.distances, grid.spacing, volume, found._trail)
    feedback.say(f"Wrote {output}, with {given.spacing_note(volume)}")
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
    from voxpath.formats.faults import naming

    is_chunked, volume = _is_chunked(**cluster), given.volume()
    # An axis of one cell has no tortuosity: it is an error only if there is no other to report.
    axes = [along for along in range(3) if volume.shape[along] > 1] or [0]
    axes = axes if axis is None else [axis]
    if is_chunked:
        from voxpath.chunked._tortuosity import measure_tortuosity

        with _cluster(given, volume, **cluster) as (client, checked), naming(volume.place):
            results = measure_tortuosity(client, checked, axes)
    else:
        grid = given.grid(volume, for_field=True)
        with feedback.searching(), naming(volume.place):
            results = [grid.tortuosity(along) for along in axes]
    if as_json:
        click.echo("\n".join(map(wording.tortuosity_json, axes, results)))
    else:
        click.echo(wording.tortuosity_table(dict(zip(axes, results, strict=True))))
    click.echo(given.spacing_note(volume), err=as_json)
    return 0
