"""A field as our own store: a plain Zarr 3 array that also keeps its routes."""

import math
from collections.abc import Iterator
from pathlib import Path

from voxpath import _progress
from voxpath.formats.field_store import FieldStore
from voxpath.formats.outputs.raster import Raster
from voxpath.grid import boxes
from voxpath.grid.boxes import Box, Shape

_CHUNK_SIDE = 128


def write(path: Path, raster: Raster) -> None:
    values, frame, store = raster.values, raster.frame, FieldStore.at(path)
    frame.check_place()
    if raster.field is None:
        labels = store.create_labels(values.shape, _CHUNK_SIDE, frame, values.dtype)
        for box in _chunks_of(values.shape):
            labels[box] = values[box]
        return
    predecessors = raster.field.predecessors
    engine = predecessors.engine
    layers, moves = engine.layers, engine.moves
    rules = {
        "costs": engine.has_costs,
        "neighbours": moves.is_any_angle and "any",
        "radius": layers.radius,
        "shear": moves.shear,
        "wrap": moves.wrap,
        "long_steps": bool(moves.moves or moves.links),
        "leaps": isinstance(moves.moves, tuple) and moves.moves,
        "towards": predecessors.towards,
    }
    store.create(
        values.shape, _CHUNK_SIDE, frame, math.inf if raster.fill is None else raster.fill, rules
    )
    for box in _chunks_of(values.shape):
        is_open = layers.open_cells(box)
        is_usable = layers.usable_cells(box) if layers.usable is not layers.open else is_open
        parents = predecessors.parents(box) if store.has_parents else None
        store.write(box, values[box], predecessors.parent_moves(box), is_open, is_usable, parents)
    store.finish()


def _chunks_of(shape: Shape) -> Iterator[Box]:
    """Go a chunk at a time, so that no write is still under way when a failure is cleared up."""
    for box in boxes.tiles(shape, [_CHUNK_SIDE] * len(shape)):
        yield box
        _progress.report("Writing", box[0].start, shape[0])
