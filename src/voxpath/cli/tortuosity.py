"""The tortuosity command: a row for each file, phase and axis."""

from __future__ import annotations

import dataclasses
import functools
import json
from contextlib import ExitStack
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import click

import voxpath
from voxpath._limits import check_figure_rows
from voxpath._messages import printable
from voxpath.cli import feedback, wording
from voxpath.cli.cluster import ClusterFlags, on_cluster
from voxpath.cli.options import GridFile, json_option, reads_grid

if TYPE_CHECKING:
    from voxpath.results import TortuosityRow

_COSTS_NOTE = "mean and min are cost-weighted, and so are not ratios of lengths"
_WIDTHS = {"porosity": 8, "through_fraction": 16, "mean": 9, "min": 9, "bottleneck": 10}


def _phases(context: click.Context, option: click.Parameter, text: str | None) -> list[str]:
    try:
        words = [] if text is None else text.split(",")
        return list({Decimal(word): word.strip() for word in words}.values())  # each value once
    except (ArithmeticError, TypeError):
        raise click.BadParameter(f"{text!r} is not a list of values, such as 0,85") from None


@click.command()
@click.option("--axis", metavar="AXIS", help="0, 1 or 2, or a name such as z; by default all.")
@click.option(
    "--phases", metavar="VALUES", callback=_phases, help="Open each of these in turn, as in 0,85."
)
@click.option("--bottleneck", is_flag=True, help="Add the radius of the largest ball that passes.")
@click.option(
    "-o",
    "--output",
    metavar="OUT",
    help="Write a .csv table, or the histogram and map as .png, .svg or .pdf.",
)
@reads_grid
@click.argument("more_files", metavar="[FILE]...", nargs=-1)
@json_option
@on_cluster
def tortuosity(
    given: GridFile,
    more_files: tuple[str, ...],
    axis: str | None,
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
      voxpath tortuosity examples/pores.tif --open 0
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
    if is_figure := (output or "").lower().endswith(voxpath.formats.FIGURES):
        check_figure_rows(len(samples) * (3 if axis is None else 1))
    is_named = bool(more_files or phases)
    rows: list[dict[str, Any]] = []
    errors: set[str] = set()
    with ExitStack() as stack:
        # The cluster starts once a file has passed its checks, and then serves them all.
        client = functools.cache(lambda: stack.enter_context(cluster_flags.client()))
        for sample in samples:
            try:
                scan = cluster_flags.load(sample) if is_chunked else sample.load()
                cluster = {"client": client()} if is_chunked else {}
                with feedback.progress_bar():
                    found = scan.tortuosity(axis, bottleneck=bottleneck, **cluster)
                if isinstance(scan, voxpath.Loaded):
                    _advise_on_corners(scan, found, is_named)
                notes = [_COSTS_NOTE] * bool(sample.cost)
                _print(found, [*notes, sample.spacing_note(scan)], as_json, is_named)
                # A table may have thousands of rows, so only a figure holds on to their maps.
                rows += [row if is_figure else dict(row) for row in found]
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
    return 2 if errors else 0


def _advise_on_corners(scan: voxpath.Loaded, rows: list[TortuosityRow], is_named: bool) -> None:
    for row in (row for row in rows if not row["count"]):
        first, last = ((*[slice(None)] * row["axis"], end, ...) for end in (0, -1))
        if scan.is_parted_by_corners(first, last):
            file = f"{row['file']}: " * is_named
            feedback.say(f"{file}the faces of {row.axis_label} {wording.CUT_CORNERS_ADVICE}")


def _print(rows: list[TortuosityRow], notes: list[str], as_json: bool, is_named: bool) -> None:
    """Print the rows of one sample, which `is_named` if there are others."""
    if as_json:
        click.echo("\n".join(map(_json_line, rows)))
        if not is_named:  # else it would be unclear which one they speak of
            feedback.say("\n".join(notes))
    else:
        heading = [f"{rows[0].sample}:"] * is_named
        click.echo("\n".join([*heading, _table(rows), *notes]))


def _table(rows: list[TortuosityRow]) -> str:
    """Return a heading, and a line for each axis of one phase of one file."""
    columns = [(key, width) for key, width in _WIDTHS.items() if key in rows[0]]
    lines = [["axis", *(key.replace("_", " ").rjust(width) for key, width in columns)]]
    for row in rows:
        # A bottleneck is a length, which in metres is far below six decimals.
        numbers = (
            format(row[key], f"{width}.6{'g' if key == 'bottleneck' else 'f'}")
            for key, width in columns
        )
        lines.append([f"{row['axis']:>4}", *numbers])
    if any(row["axis_name"] for row in rows):
        for line, name in zip(lines, ["along", *(row["axis_name"] for row in rows)], strict=True):
            line.append(printable(name or ""))
    return "\n".join(map("  ".join, lines))


def _json_line(row: TortuosityRow) -> str:
    """JSON has one list for the spacing, where a table has a column for each axis."""
    values: dict[str, Any] = {}
    for column, value in row.items():
        if column.startswith("spacing_"):
            values.setdefault("spacing", []).append(value)
        else:
            values[column] = wording.for_json(value)
    return json.dumps(values)
