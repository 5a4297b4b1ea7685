"""The options for movement that a file has a say in: the way up, axes' names, and links."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from voxpath import formats
from voxpath.formats.faults import FileError
from voxpath.formats.volume import Volume
from voxpath.frame import Frame, bearings
from voxpath.grid import Walk
from voxpath.grid.selection import CellError
from voxpath.grid.steps import Links, checked_links


def upright_moves(moves: Any, frame: Frame) -> Any:
    """Stand a walker on the file's floor: z points up, or in a picture its first row."""
    if not isinstance(moves, Walk) or moves.is_up_named or not frame.is_xyz_stated:
        return moves
    if frame.is_map:
        raise ValueError("is a map seen from above, so a walker has no way up in it")
    in_world = bearings(frame.affine)
    up = max(range(len(in_world)), key=lambda index: in_world[index][0])
    runs_down = frame.is_flat and not frame.knows_up
    return replace(moves, up=up, rise=1 if in_world[up][1] != runs_down else -1)


def numbered_wrap(wrap: Any, frame: Frame) -> Any:
    is_listed = isinstance(wrap, list | tuple)
    return [frame.axis_number(axis) for axis in wrap] if is_listed else frame.axis_number(wrap)


def links_in(path: str | os.PathLike[str], volume: Volume) -> Links | None:
    rows = formats.read_queries(path, volume.frame, volume.shape)
    if rows.lengths is None:
        raise FileError(path, "links need a header, with a column called length")
    try:
        return checked_links(Links(rows.starts, rows.goals, np.asarray(rows.lengths)), volume.shape)
    except CellError as error:
        raise FileError(path, f"line {rows.lines[error.position]}: {error}") from None
