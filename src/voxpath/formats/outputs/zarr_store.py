"""A field as our own store: a plain Zarr 3 array that also keeps its routes."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from voxpath import _progress
from voxpath.formats.field_store import FieldStore, create_labels
from voxpath.formats.frame import Frame
from voxpath.grid import Field, boxes, internal
from voxpath.grid.boxes import Box, Shape

_CHUNK_SIDE = 128


def write(path: Path, field: Field, frame: Frame, fill: float) -> None:
    store, shape, radius = FieldStore(path), field.distances.shape, internal.radius_of(field)
    has_costs, is_any_angle = internal.has_costs(field), internal.is_any_angle(field)
    store.create(shape, _CHUNK_SIDE, frame, has_costs, radius, fill, is_any_angle=is_any_angle)
    for box in _chunks_of(shape):
        marks, is_open = internal.marks_and_open_cells(field, box)
        is_usable = internal.is_usable(field, box) if radius else is_open
        store.write(box, field.distances[box], marks, is_open, is_usable)
        if is_any_angle:
            store.anchors()[box] = internal.anchors(field, box)
    store.finish()


def write_labels(path: Path, labels: NDArray[np.integer], frame: Frame) -> None:
    stored = create_labels(path, labels.shape, _CHUNK_SIDE, labels.dtype, frame)
    for box in _chunks_of(labels.shape):
        stored[box] = labels[box]


def _chunks_of(shape: Shape) -> Iterator[Box]:
    """Go a chunk at a time, so that no write is still under way when a failure is cleared up."""
    for box in boxes.tiles(shape, [_CHUNK_SIDE] * len(shape)):
        yield box
        _progress.report("Writing", box[0].start, shape[0])
