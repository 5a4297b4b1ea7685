"""The tortuosity command: a row for each file, phase and axis."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable
from contextlib import ExitStack
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import click

import voxpath
from voxpath._limits import check_figure_rows
from voxpath.cli import feedback, tortuosity_wording, wording
from voxpath.cli.cluster import ClusterFlags, on_cluster
from voxpath.cli.options import GridFile, json_option, reads_grid

if TYPE_CHECKING:
    from voxpath.results import TortuosityRow


def _phases(context: click.Context, option: click.Parameter, text: str | None) -> list[str]:
    try:
        words = [] if text is None else text.split(",")
        return list({Decimal(word): word.strip() for word in words}.values())  # each value once
    except (ArithmeticError, TypeError):
        raise click.BadParameter(f"{text!r} is not a list of values, such as 0,85") from None


@click.command()
@click.option("--axis", metavar="N", type=click.IntRange(0, 2), help="0, 1 or 2; by default all.")
@click.option(
    "--phases", metavar="VALUES", callback=_phases, help="Open each of these in turn, as in 0,85."
)
@click.option("--bottleneck", is_flag=True, help="Add the radius of the largest ball that passes.")
@click.option(
    "-o", "--output", metavar="OUT", help="Write a .csv table, or a .png of the histogram and map."
)
@reads_grid
@click.argument("more_files", metavar="[FILE]...", nargs=-1)
@json_option
@on_cluster
def tortuosity(
    given: GridFile,
    more_files: tuple[str, ...],
    axis: int | None,
    phases: list[str],
    bottleneck: bool,
    output: str | None,
    as_json: bool,
    cluster_flags: ClusterFlags,
) -> int:
    """Print geodesic tortuosity, porosity and through fraction.

    There is a row for each file, phase and axis. A file that cannot be used is reported, the
    other rows are kept, and the exit status is 2.

    \b
    Example:
      voxpath tortuosity examples/pores.tif --open 0 --neighbours any
    """
    if phases and given.open is not None:
        raise click.UsageError("give --open or --phases, not both")
    samples = [
        dataclasses.replace(given, file=file, open=phase)
        for file in (given.file, *more_files)
        for phase in phases or (given.open,)
    ]
    is_chunked, inputs = cluster_flags.want_chunks(), [*given.inputs, *more_files]
    voxpath.formats.check_output(output, "tortuosity", inputs)
    if is_figure := (output or "").lower().endswith(".png"):
        check_figure_rows(len(samples) * (3 if axis is None else 1))
    rows: list[dict[str, Any]] = []
    errors: set[str] = set()
    with ExitStack() as stack:
        # The cluster starts once a file has passed its checks, and then serves them all.
        client = functools.cache(lambda: stack.enter_context(cluster_flags.client()))
        job = _Job(axis, bottleneck, as_json, names_each_sample=bool(more_files or phases))
        for sample in samples:
            try:
                scan = cluster_flags.load(sample) if is_chunked else sample.load()
                # A table may have thousands of rows, so only a figure holds on to their maps.
                rows += [row if is_figure else dict(row) for row in job.run(sample, scan, client)]
                inputs += scan.files
                del scan  # before the next is read
            except (voxpath.formats.FileError, ImportError, MemoryError) as error:
                cause = str(error)
                if isinstance(error, MemoryError):
                    cause = feedback.lack_of_memory(error, can_use_chunks=not is_chunked)
                if cause not in errors:  # a bad file fails alike for each phase
                    feedback.report_error(cause)
                errors.add(cause)
    if rows and output is not None:
        voxpath.formats.save(output, "tortuosity", inputs, rows)
        feedback.say(f"Wrote {output}")
    for neighbours, note in tortuosity_wording.STAIRCASE_NOTES.items():
        if any(row["neighbours"] == neighbours for row in rows):
            feedback.say(note)
    return 2 if errors else 0


@dataclasses.dataclass(frozen=True)
class _Job:
    """What to do with each phase of each file."""

    axis: int | None
    bottleneck: bool
    as_json: bool
    names_each_sample: bool

    def run(
        self,
        sample: GridFile,
        scan: voxpath.Loaded | voxpath.chunked.ChunkedVolume,
        client: Callable[[], Any],
    ) -> list[TortuosityRow]:
        """Print the rows, and return them."""
        cluster = {} if isinstance(scan, voxpath.Loaded) else {"client": client()}
        with feedback.progress_bar():
            rows = scan.tortuosity(self.axis, bottleneck=self.bottleneck, **cluster)
        for axis in (row["axis"] for row in rows if not row["count"]):
            first, last = ((*[slice(None)] * axis, end, ...) for end in (0, -1))
            if isinstance(scan, voxpath.Loaded) and scan.is_parted_by_corners(first, last):
                file = f"{rows[0]['file']}: " * self.names_each_sample
                feedback.say(f"{file}the faces of axis {axis} {wording.CUT_CORNERS_ADVICE}")
        notes = [tortuosity_wording.COSTS_NOTE] * bool(sample.cost) + [sample.spacing_note(scan)]
        if self.as_json:
            click.echo("\n".join(map(tortuosity_wording.json_line, rows)))
            if not self.names_each_sample:  # else it would be unclear which one they speak of
                feedback.say("\n".join(notes))
        else:
            heading = [f"{rows[0].sample}:"] * self.names_each_sample
            click.echo("\n".join([*heading, tortuosity_wording.table(rows), *notes]))
        return rows
