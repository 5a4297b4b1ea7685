"""The tortuosity command."""

from __future__ import annotations

import dataclasses
import json
import math
from typing import TYPE_CHECKING, Any

import click

from voxpath.cli import feedback
from voxpath.cli.cluster import cluster_job, wants_chunks
from voxpath.cli.options import GridFile, json_option, on_cluster, reads_grid

if TYPE_CHECKING:
    from voxpath.grid import Tortuosity


_TORTUOSITY_COLUMNS = ("porosity", "through_fraction", "mean", "min")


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

    is_chunked, volume = wants_chunks(**cluster), given.volume()
    # An axis of one cell has no tortuosity: it is an error only if there is no other to report.
    axes = [along for along in range(3) if volume.shape[along] > 1] or [0]
    axes = axes if axis is None else [axis]
    if is_chunked:
        with cluster_job(given, volume, **cluster) as job, naming_file(volume.place):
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
            click.echo(tortuosity_json(along, result, bool(given.cost)))
    else:
        click.echo(tortuosity_table(dict(zip(axes, results, strict=True))))
    if given.cost:
        click.echo("mean and min are cost-weighted, and so are not ratios of lengths", err=as_json)
    click.echo(given.spacing_note(volume), err=as_json)
    return 0


def tortuosity_json(axis: int, result: Tortuosity, has_costs: bool) -> str:
    values = dataclasses.asdict(result)
    finite = {
        name: values[name] if values[name] < math.inf else None for name in _TORTUOSITY_COLUMNS
    }
    return json.dumps({"axis": axis, **finite, "cost_weighted": has_costs})


def tortuosity_table(results: dict[int, Tortuosity]) -> str:
    rows: list[list[Any]] = [["axis", *(name.replace("_", " ") for name in _TORTUOSITY_COLUMNS)]]
    for axis, result in results.items():
        rows.append([axis, *(f"{getattr(result, name):.6f}" for name in _TORTUOSITY_COLUMNS)])
    return "\n".join("{:>4}  {:>8}  {:>16}  {:>9}  {:>9}".format(*row) for row in rows)
