"""Decoding an input just once, when its own pieces are far larger than the bars that we read.

A compressed TIFF page is such a piece: every bar of chunks that crosses it would decode it again.
"""

import itertools
import math
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from voxpath.chunked._cluster import Client, run_all
from voxpath.chunked._scratch import Array, Scratch, unpack_mask
from voxpath.formats.volume import LazyValues, slabs
from voxpath.grid import boxes
from voxpath.grid.boxes import Box, Shape
from voxpath.scene.openness import OpenRule, open_in

_SLAB_CELLS = 1 << 24


def is_worth_unpacking(values: LazyValues, bar: Shape, bars_overlap: bool) -> bool:
    if bars_overlap:  # then each piece would be decoded for the bars around it too
        return values.decodes_whole_chunks
    pieces, bars = np.minimum(values.chunks, values.shape), np.minimum(bar, values.shape)
    return values.decodes_whole_chunks and math.prod(np.maximum(pieces / bars, 1)) > 2


@contextmanager
def unpacked(
    client: Client, values: LazyValues, rule: OpenRule | None, spare: Scratch
) -> Iterator[LazyValues]:
    """Yield a plain copy on disk of the values, or of the open cells if there is a rule."""
    with tempfile.TemporaryDirectory(prefix=".voxpath-", dir=spare.folder) as folder:
        parts, dtype = slabs(values, _SLAB_CELLS), np.dtype(bool) if rule else values.dtype
        copy = _Slabs(replace(spare, folder=Path(folder)), boxes.extent(parts[0]), dtype)
        tasks = ((copy.save, values, rule, box) for box in parts)
        for _ in run_all(client, tasks, "Decoding", len(parts)):
            pass
        one_cell = (1,) * len(values.shape)
        yield LazyValues(values.source, values.shape, dtype, one_cell, copy.read)


@dataclass(frozen=True)
class _Slabs:
    """An array as one file for each slab, named by its corner. Bool values take a bit each."""

    scratch: Scratch
    extent: Shape
    dtype: np.dtype[np.generic]

    def save(self, values: LazyValues, rule: OpenRule | None, box: Box) -> None:
        slab = open_in(values[box], rule) if rule else values[box]
        save = self.scratch.save_mask if self.dtype == bool else self.scratch.save
        save("slab", tuple(boxes.corner(box)), slab)

    def read(self, box: Box) -> Array:
        block = np.empty(boxes.extent(box), self.dtype)
        spans = zip(box, self.extent, strict=True)
        firsts = (range(part.start // side * side, part.stop, side) for part, side in spans)
        for corner in itertools.product(*firsts):
            shared = boxes.overlap(box, boxes.box_at(corner, self.extent))
            inside = self._part_of(corner, boxes.counted_from(corner, shared))
            block[boxes.counted_from(boxes.corner(box), shared)] = inside
        return block

    def _part_of(self, corner: tuple[int, ...], box: Box) -> Array:
        slab = self.scratch.load("slab", corner)
        return unpack_mask(slab, self.extent[-1], box) if self.dtype == bool else slab[box]
