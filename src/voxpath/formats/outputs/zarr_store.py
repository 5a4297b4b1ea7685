"""A field as our own store: a plain Zarr 3 array that also keeps its routes."""

from collections.abc import Iterator
from pathlib import Path

from voxpath import _progress
from voxpath.formats.field_store import FieldStore, create_labels
from voxpath.formats.outputs.raster import Raster
from voxpath.grid import boxes
from voxpath.grid.boxes import Box, Shape

_CHUNK_SIDE = 128


def write(path: Path, raster: Raster) -> None:
    values, frame = raster.values, raster.frame
    if raster.field is None:
        labels = create_labels(path, values.shape, _CHUNK_SIDE, values.dtype, frame)
        for box in _chunks_of(values.shape):
            labels[box] = values[box]
        return
    store, predecessors = FieldStore(path), raster.field.predecessors
    engine = predecessors.engine
    layers, is_any_angle = engine.layers, engine.moves.is_any_angle
    rules = {
        "costs": engine.has_costs,
        "neighbours": is_any_angle and "any",
        "radius": layers.radius,
    }
    store.create(values.shape, _CHUNK_SIDE, frame, raster.fill, rules)
    for box in _chunks_of(values.shape):
        is_open = layers.open_cells(box)
        is_usable = layers.usable_cells(box) if layers.radius else is_open
        store.write(box, values[box], predecessors.parent_moves(box), is_open, is_usable)
        if is_any_angle:
            store.parents()[box] = predecessors.parents(box)
    store.finish()


def _chunks_of(shape: Shape) -> Iterator[Box]:
    """Go a chunk at a time, so that no write is still under way when a failure is cleared up."""
    for box in boxes.tiles(shape, [_CHUNK_SIDE] * len(shape)):
        yield box
        _progress.report("Writing", box[0].start, shape[0])
