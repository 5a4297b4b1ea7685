"""The answers to a file of queries, as CSV."""

import csv
from pathlib import Path
from typing import TextIO

import numpy as np

from voxpath.results import Answers

_ROWS_AT_ONCE = 1 << 14


def write(path: Path, answers: Answers) -> None:
    with path.open("w") as table:
        write_to(table, answers)


def write_to(table: TextIO, answers: Answers) -> None:
    writer, axes = csv.writer(table, lineterminator="\n"), range(answers.starts.shape[1])
    writer.writerow([f"{end}_{axis}" for end in ("start", "goal") for axis in axes] + ["length"])
    for first in range(0, len(answers.lengths), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        cells = np.hstack([answers.starts[rows], answers.goals[rows]])
        writer.writerows(zip(*cells.T.tolist(), answers.lengths[rows].tolist(), strict=True))
