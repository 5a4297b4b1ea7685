"""The tortuosity command: a row for each file, phase and axis."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from voxpath.cli import faults, feedback, tortuosity_wording, wording
from voxpath.cli.cluster import ClusterFlags, on_cluster, put_on
from voxpath.cli.options import GridFile, json_option, reads_grid

if TYPE_CHECKING:
    from voxpath.chunked.internal import Cluster
    from voxpath.formats import Volume
    from voxpath.formats.outputs.tortuosity_table import Measurement
    from voxpath.grid import Grid
    from voxpath.grid.selection import Selection


def _phases(context: click.Context, option: click.Parameter, text: str | None) -> list[str]:
    from voxpath.formats import OpenRule

    if text is None:
        return []
    try:
        rules = [OpenRule.parse(word) for word in text.split(",")]
        if not any(rule.comparison for rule in rules):
            return list(dict.fromkeys(map(str, rules)))
    except ValueError:
        pass
    raise click.BadParameter(f"{text!r} is not a list of values, such as 0,85")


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
    from voxpath.formats import OpenRule

    if phases and given.open is not None:
        raise click.UsageError("give --open or --phases, not both")
    files = [dataclasses.replace(given, file=file) for file in (given.file, *more_files)]
    # A faulty --open is refused here once, and not again for each file.
    opens: list[str | None] = [*phases] or [
        None if given.open is None else str(OpenRule.parse(given.open))
    ]
    is_chunked, names_each_sample = cluster_flags.want_chunks(), bool(more_files or phases)
    most_rows = len(files) * len(opens) * (3 if axis is None else 1)
    neighbours_used = set()
    with _writing(output, files, most_rows) as keep, ExitStack() as stack:
        cluster = stack.enter_context(cluster_flags.cluster()) if is_chunked else None
        job = _Job(axis, bottleneck, cluster, as_json, names_each_sample, bool(phases))
        for measurement in job.run(files, opens):
            keep(measurement)
            neighbours_used.add(measurement.moves.neighbours)
        if not neighbours_used:
            raise click.exceptions.Exit(2)  # so that no empty output replaces an older one
    if output is not None:
        feedback.say(f"Wrote {output}")
    for neighbours, note in tortuosity_wording.STAIRCASE_NOTES.items():
        if neighbours in neighbours_used:
            feedback.say(note)
    return 2 if job.has_failed else 0


@contextmanager
def _writing(
    output: str | None, files: list[GridFile], most_rows: int
) -> Iterator[Callable[[Measurement], None]]:
    """Check the output before any work, yield what takes each row, and write them at the end."""
    from voxpath.formats import whole_file
    from voxpath.formats.faults import UNWRITABLE, naming_file
    from voxpath.formats.outputs import tortuosity_table

    if output is None:
        yield lambda measurement: None
        return
    suffix = Path(output).suffix.lower()
    with naming_file(output):
        if suffix == ".png":
            from voxpath.pictures import last_face

            if most_rows > last_face.MOST_MEASUREMENTS:
                raise ValueError(
                    f"a figure holds {last_face.MOST_MEASUREMENTS} maps at most, not {most_rows}; "
                    "give --axis or fewer files, or write a .csv"
                )
        elif suffix != ".csv":
            raise ValueError("the output's name must end in .csv or .png")
    rows: list[Any] = []
    with whole_file(output, [path for file in files for path in file.inputs]) as draft:
        # A table may have thousands of rows, so it does not hold on to their maps.
        yield lambda row: rows.append(row if suffix == ".png" else row.record())
        with naming_file(output, UNWRITABLE):
            (last_face if suffix == ".png" else tortuosity_table).write(rows, draft)


@dataclasses.dataclass
class _Job:
    """What to do with each phase of each file."""

    axis: int | None
    wants_bottleneck: bool
    cluster: Cluster | None
    as_json: bool
    names_each_sample: bool
    has_phases: bool
    has_failed: bool = False

    def run(self, files: list[GridFile], opens: list[str | None]) -> Iterator[Measurement]:
        """Print and yield the rows as they come, and report whatever cannot be measured."""
        for file in files:
            with self._going_on_after_a_fault():
                volume = file.volume()
                for open in opens:
                    with self._going_on_after_a_fault():
                        given = dataclasses.replace(file, open=open)
                        measurements = self._measure(given, volume)
                        self._print(measurements, given.spacing_note(volume))
                        yield from measurements
                del volume  # before the next is read

    @contextmanager
    def _going_on_after_a_fault(self) -> Iterator[None]:
        """Report a fault of one file. Any other, such as a lost cluster, ends the command."""
        from voxpath.formats.faults import FileError

        try:
            yield
        except MemoryError as error:
            self.has_failed = True
            faults.report(faults.lack_of_memory(error, can_use_chunks=self.cluster is None))
        except (FileError, ImportError) as error:
            self.has_failed = True
            # The reader speaks of --open, which this user may not have typed.
            flag = ": phase " if self.has_phases else ": --open "
            faults.report(str(error).replace(": --open ", flag))

    def _measure(self, given: GridFile, volume: Volume) -> list[Measurement]:
        from voxpath.formats.faults import FileError, naming_file
        from voxpath.formats.outputs.tortuosity_table import Measurement

        # An axis of one cell has no tortuosity: it is an error only if there is no other to report.
        axes = [along for along, side in enumerate(volume.shape) if side > 1] or [0]
        axes = axes if self.axis is None else [self.axis]
        if axes[0] >= len(volume.shape):
            raise FileError(f"{volume.place}: the grid is 2D, so --axis must be 0 or 1")
        moves = volume.moves(given.neighbours, given.cut_corners)
        if self.cluster:
            chunked = put_on(self.cluster, given, volume)
            # These come first, since they may be refused.
            bottlenecks = self._bottlenecks(lambda: given.grid(volume), volume, axes)
            with feedback.progress_bar(), naming_file(volume.place):
                results = chunked.tortuosities(axes)
        else:
            grid = given.grid(volume, for_field=True)
            bottlenecks = self._bottlenecks(lambda: grid, volume, axes)
            with feedback.progress_bar(), naming_file(volume.place):
                results = [grid.tortuosity(along) for along in axes]
                blocked = [at for at, result in zip(axes, results, strict=True) if not result.count]
                self._advise_on_corners(grid, blocked, volume.source)
        file, frame, has_costs = volume.source, volume.frame, bool(given.cost)
        return [
            Measurement(
                file, given.open, along, moves, frame, has_costs, result, bottleneck, given.radius
            )
            for along, result, bottleneck in zip(axes, results, bottlenecks, strict=True)
        ]

    def _bottlenecks(
        self, whole_grid: Callable[[], Grid], volume: Volume, axes: list[int]
    ) -> list[float | None]:
        from voxpath.formats.faults import FileError, naming_file

        if not self.wants_bottleneck:
            return [None] * len(axes)
        try:
            grid = whole_grid()
            with feedback.progress_bar(), naming_file(volume.place):
                return [grid.bottleneck(*_faces(grid, along)) for along in axes]
        except MemoryError as error:
            advice = "--bottleneck needs the whole grid in memory, even on a cluster"
            raise FileError(f"{error}; {advice}") from None

    def _advise_on_corners(self, grid: Grid, blocked_axes: list[int], file: str) -> None:
        from voxpath.grid.internal import would_join_by_cutting_corners

        for axis in blocked_axes:
            if would_join_by_cutting_corners(grid, *_faces(grid, axis)):
                place = f"{file}: " if self.names_each_sample else ""
                feedback.say(f"{place}the faces of axis {axis} {wording.CUT_CORNERS_ADVICE}")

    def _print(self, measurements: list[Measurement], spacing_note: str) -> None:
        from voxpath.formats.outputs.tortuosity_table import json_line

        notes = [tortuosity_wording.COSTS_NOTE] * measurements[0].has_costs + [spacing_note]
        if self.as_json:
            for measurement in measurements:
                click.echo(json_line(measurement.record()))
            if not self.names_each_sample:  # else it would be unclear which one they speak of
                feedback.say("\n".join(notes))
        else:
            heading = [f"{measurements[0].sample}:"] * self.names_each_sample
            click.echo("\n".join([*heading, tortuosity_wording.table(measurements), *notes]))


def _faces(grid: Grid, axis: int) -> list[Selection]:
    from voxpath.grid.selection import Selection

    return [Selection.face(grid.shape, axis, end) for end in (0, grid.shape[axis] - 1)]
