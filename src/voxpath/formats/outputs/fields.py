"""Sending a field to the writer of its format."""

import math
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from voxpath._messages import option
from voxpath.formats.faults import naming_file
from voxpath.formats.frame import Frame
from voxpath.formats.outputs.whole_file import whole_file
from voxpath.formats.outputs.writing import run_writer
from voxpath.formats.table import FIELD_FORMATS, known_suffix
from voxpath.formats.volume import FilePath
from voxpath.grid import Field, boxes

_BLOCK_CELLS = 1 << 20


@contextmanager
def field_writer(
    path: FilePath, inputs: Iterable[FilePath], fill: float = math.inf
) -> Iterator[Callable[[Field, Frame], None]]:
    """Check the output now, and yield a function that writes the field after the search.

    `fill` is written in place of inf. To save a copy, the field itself may be changed to hold it.
    """
    name, fill = os.fspath(path), checked_fill(fill)
    with naming_file(name):
        suffix = known_suffix(Path(path), FIELD_FORMATS, "a field")
        module = FIELD_FORMATS[suffix].load()
    with whole_file(path, inputs, is_store=suffix == ".zarr") as draft:

        def write(field: Field, frame: Frame) -> None:
            if suffix == ".zarr":
                run_writer(name, module.write, draft, field, frame, fill)
            else:
                _fill_in(field, fill)
                run_writer(name, module.write, draft, field.distances, frame)

        yield write


def checked_fill(fill: float) -> float:
    if float(np.finfo(np.float32).max) < abs(fill) < math.inf:
        raise ValueError(f"{option('fill')} must fit a float32 field, up to 3e38, not {fill:g}")
    return fill


def _fill_in(field: Field, fill: float) -> None:
    if fill != math.inf:
        for box in boxes.blocks(field.distances.shape, _BLOCK_CELLS):
            field.distances[box][field.distances[box] == np.inf] = fill
