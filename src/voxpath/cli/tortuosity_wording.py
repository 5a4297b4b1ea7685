"""Rows of tortuosity as text, and as JSON."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from voxpath.cli.wording import for_json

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


def table(rows: Sequence[Mapping[str, Any]]) -> str:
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
    return "\n".join(map("  ".join, lines))


def json_line(row: Mapping[str, Any]) -> str:
    """JSON has one list for the spacing, where a table has a column for each axis."""
    values: dict[str, Any] = {}
    for column, value in row.items():
        if column.startswith("spacing_"):
            values.setdefault("spacing", []).append(value)
        else:
            values[column] = for_json(value)
    return json.dumps(values)
