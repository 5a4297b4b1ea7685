"""A field as our own store: a plain Zarr 3 array that also keeps its routes."""

from pathlib import Path

from voxpath import _progress
from voxpath.formats.field_store import FieldStore
from voxpath.formats.frame import Frame
from voxpath.grid import Field, boxes, internal

_CHUNK_SIDE = 128


def write(path: Path, field: Field, frame: Frame, fill: float) -> None:
    store, (a, b, c) = FieldStore(path), field.distances.shape
    has_costs, is_any_angle = internal.has_costs(field), internal.is_any_angle(field)
    store.create((a, b, c), _CHUNK_SIDE, frame, has_costs, fill, is_any_angle=is_any_angle)
    # A chunk at a time, so that no write is still under way when a failure is cleared up.
    for box in boxes.tiles((a, b, c), [_CHUNK_SIDE] * 3):
        store.write(box, field.distances[box], *internal.marks_and_open_cells(field, box))
        if is_any_angle:
            store.anchors()[box] = internal.anchors(field, box)
        _progress.report("Writing", box[0].start, a)
    store.finish()
