"""Tortuosities as text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from voxpath.formats.outputs.tortuosity_table import Measurement

# benchmarks/bias.py measures this.
STAIRCASE_NOTES = {
    6: "note: with 6 neighbours routes are staircases, and tortuosity is typically 16 to 50% too "
    "high on tilted pipes; --neighbours any avoids this bias",
    # Two sides of a square are 41% longer than its diagonal.
    4: "note: with 4 neighbours routes are staircases, up to 41% longer than a straight line; "
    "--neighbours any avoids this bias",
}
COSTS_NOTE = "mean and min are cost-weighted, and so are not ratios of lengths"
_WIDTHS = {"porosity": 8, "through_fraction": 16, "mean": 9, "min": 9, "bottleneck": 10}


def table(measurements: Sequence[Measurement]) -> str:
    """Return a heading, and a line for each axis of one phase of one file."""
    records = [measurement.record() for measurement in measurements]
    columns = [(key, width) for key, width in _WIDTHS.items() if key in records[0]]
    lines = [["axis", *(key.replace("_", " ").rjust(width) for key, width in columns)]]
    for record in records:
        # A bottleneck is a length, which in metres is far below six decimals.
        numbers = (
            format(record[key], f"{width}.6{'g' if key == 'bottleneck' else 'f'}")
            for key, width in columns
        )
        lines.append([f"{record['axis']:>4}", *numbers])
    return "\n".join(map("  ".join, lines))
