"""The Moving AI Lab's voxel maps (.3dmap)."""

import itertools
import re
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from voxpath._limits import check_size
from voxpath._messages import shape_text
from voxpath.formats import text
from voxpath.formats.faults import Fault
from voxpath.formats.picking import view_of
from voxpath.formats.volume import Shape, Volume
from voxpath.formats.volumes.listed import FRAME, listed_values

_MAP_HEADER = re.compile(r"(rev_)?voxel\s+(\d{1,30})\s+(\d{1,30})\s+(\d{1,30})", re.IGNORECASE)
_PLAIN_ROWS = re.compile(r"[ \t\n]*+[0-9][0-9 \t\n]*+")
_LINES_AT_ONCE = 1 << 16


def read(path: Path) -> Volume:
    """Read a map. Under `voxel` it lists the rock, and under `rev_voxel` the open cells."""
    lines = text.lines_of(path)
    line, first = next(((n, row) for n, row in enumerate(lines, 1) if row.strip()), (1, ""))
    if not (header := _MAP_HEADER.fullmatch(first.strip())):
        raise Fault(f"line {line}: a map begins 'voxel X Y Z', not {text.quoted(first)}")
    shape = view_of([int(side) for side in header.groups()[1:]], np.dtype(bool)).shape
    check_size(shape, 0)
    cells = [np.empty((0, 3), np.uint32)]
    while batch := list(itertools.islice(lines, _LINES_AT_ONCE)):
        cells.append(_cells(batch, line + 1, shape).astype(np.uint32))
        line += len(batch)
    values = listed_values(path, shape, np.concatenate(cells), are_open=bool(header[1]))
    return Volume(values, FRAME)


def _cells(rows: list[str], first_line: int, shape: Shape) -> NDArray[np.int64]:
    """Read rows at NumPy's speed. If it finds fault, read them one by one to name the line."""
    # Some releases of NumPy would cut 1.7 down to 1, so it gets only digits.
    if _PLAIN_ROWS.fullmatch("".join(rows)):
        with suppress(ValueError):
            cells = np.loadtxt(rows, np.int64, comments=None, ndmin=2)
            if cells.shape[1] == 3 and ((cells >= 0) & (cells < shape)).all():
                return cells
    found = [_cell(row, line, shape) for line, row in enumerate(rows, first_line) if row.strip()]
    return np.array(found, np.int64).reshape(-1, 3)


def _cell(row: str, line: int, shape: Shape) -> list[int]:
    if len(row.split()) != 3:
        raise Fault(f"line {line}: a cell is three whole numbers, not {text.quoted(row)}")
    cell = [text.index(word, line) for word in row.split()]
    if any(index >= side for index, side in zip(cell, shape, strict=True)):
        raise Fault(f"line {line}: {text.quoted(row)} is outside the map of {shape_text(shape)}")
    return cell
