"""Tortuosities with what was measured and how: as JSON lines, and as a table for a spreadsheet."""

import csv
import io
import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from voxpath.formats.frame import Frame
from voxpath.formats.text import NUMBER
from voxpath.grid import Tortuosity
from voxpath.grid.moves import Moves

Record: TypeAlias = dict[str, Any]

_PERCENTILES = (5, 50, 95)
_FIRST_COLUMNS = ("file", "phase", "axis", "neighbours", "cut_corners", "spacing", "unit")
# A leading apostrophe gets another, so that taking one off always gives the text back.
_FORMULA = re.compile(r"\s*[=+\-@#']")
# The only words that a spreadsheet finds in a number, a date or a time: 1e5, Sept2, 3 pm.
_WORD_IN_A_VALUE = re.compile(
    r"[etz]|[ap]m?|jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?"
    r"|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?"
)


@dataclass(frozen=True)
class Measurement:
    """One row of the table: a phase of a file, along one axis."""

    file: str
    phase: str | None  # the open values, or None if the file itself says which cells are open
    axis: int
    moves: Moves
    frame: Frame
    has_costs: bool
    result: Tortuosity
    bottleneck: float | None  # None if it was not asked for
    radius: float = 0

    @property
    def sample(self) -> str:
        return self.file if self.phase is None else f"{self.file}, phase {self.phase}"

    def percentiles(self) -> dict[str, float]:
        """Return them by name, over the reached cells of the last face: NaN if there are none."""
        reached = self.result.values[~np.isnan(self.result.values)].astype(float)
        found = np.percentile(reached if len(reached) else math.nan, _PERCENTILES)
        return {f"p{rank}": float(value) for rank, value in zip(_PERCENTILES, found, strict=True)}

    def record(self) -> Record:
        """Return all but the map. Scripts may rely on the order, so add new keys at the end."""
        result = self.result
        return {
            "axis": self.axis,
            "porosity": result.porosity,
            "through_fraction": result.through_fraction,
            "mean": result.mean,
            "min": result.min,
            "cost_weighted": self.has_costs,
            "file": self.file,
            "phase": self.phase,
            "neighbours": self.moves.neighbours,
            "cut_corners": self.moves.cut_corners,
            "spacing": list(self.moves.spacing),
            "unit": self.frame.unit,
            "count": result.count,
            "std": result.std,
            **self.percentiles(),
            **({} if self.bottleneck is None else {"bottleneck": self.bottleneck}),
            **({"radius": self.radius} if self.radius else {}),
        }


def json_line(record: Record) -> str:
    """JSON has neither inf nor NaN, so both become null."""
    return json.dumps(
        {
            key: None if isinstance(value, float) and not math.isfinite(value) else value
            for key, value in record.items()
        }
    )


def write(records: Sequence[Record], path: Path) -> None:
    axis_count = max(len(record["spacing"]) for record in records)  # 2D and 3D files may mix
    rows, table = [_cells(record, axis_count) for record in records], io.StringIO()
    # All text is quoted, since some spreadsheets split at a semicolon too.
    writer = csv.writer(table, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    table.write(",".join(rows[0]) + "\n")
    writer.writerows(row.values() for row in rows)
    text = table.getvalue()
    # Excel takes a file for UTF-8 only if it begins with a byte order mark.
    path.write_bytes(text.encode("ascii" if text.isascii() else "utf-8-sig", "backslashreplace"))


def _cells(record: Record, axis_count: int) -> Record:
    """Return a row by column name, with what was measured first and one value in each cell."""
    cells: Record = {}
    for key in dict.fromkeys([*_FIRST_COLUMNS, *record]):
        value = record[key]
        if key == "spacing":
            cells |= {
                f"spacing_{axis}": side for axis, side in zip_longest(range(axis_count), value)
            }
        elif key == "phase" and value and NUMBER.fullmatch(value):
            cells[key] = int(value) if value.lstrip("-").isdecimal() else float(value)
        elif isinstance(value, str):
            cells[key] = _kept_as_text(value)
        else:
            cells[key] = None if isinstance(value, float) and math.isnan(value) else value
    return cells


def _kept_as_text(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would run, or turn into a number or a date.

    >>> print(*map(_kept_as_text, ["=1+1.tif", "007", "Sept2", "007.tif", "<90"]))
    '=1+1.tif '007 'Sept2 007.tif <90
    """
    plain = text.strip().lower()
    looks_like_a_value = plain in ("true", "false") or (
        re.search(r"\d", plain)
        and not plain.startswith(("<", ">"))
        and all(map(_WORD_IN_A_VALUE.fullmatch, re.findall(r"[^\W\d]+", plain)))
    )
    return f"'{text}" if _FORMULA.match(text) or looks_like_a_value else text
