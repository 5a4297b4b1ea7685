"""The answers to a file of queries, as CSV."""

import csv
from pathlib import Path
from typing import Any, TextIO

from numpy.typing import NDArray

from voxpath.results import Answers

_ROWS_AT_ONCE = 1 << 14


def write(path: Path, answers: Answers) -> None:
    with path.open("w", encoding="utf-8") as table:
        write_to(table, answers)


def write_to(table: TextIO, answers: Answers) -> None:
    columns: dict[str, NDArray[Any]] = dict(answers.points)
    for end, cells in (("start", answers.starts), ("goal", answers.goals)):
        columns |= {f"{end}_{axis}": indices for axis, indices in enumerate(cells.T)}
    columns["length"] = answers.lengths
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(columns)
    for first in range(0, len(answers.lengths), _ROWS_AT_ONCE):
        parts = (column[first : first + _ROWS_AT_ONCE].tolist() for column in columns.values())
        writer.writerows(zip(*parts, strict=True))
