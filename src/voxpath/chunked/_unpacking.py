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
        scratch = replace(spare, folder=Path(folder))
        copy = _Slabs(scratch, boxes.extent(parts[0]), dtype, values.has_mask)
        tasks = ((copy.save, values, rule, box) for box in parts)
        for _ in run_all(client, tasks, "Decoding", len(parts)):
            pass
        one_cell = (1,) * len(values.shape)
        yield LazyValues(
            values.source, values.shape, dtype, one_cell, copy.read, has_mask=copy.has_mask
        )


@dataclass(frozen=True)
class _Slabs:
    """An array as one file for each slab, named by its corner. Bool values take a bit each."""

    scratch: Scratch
    extent: Shape
    dtype: np.dtype[np.generic]
    has_mask: bool

    def save(self, values: LazyValues, rule: OpenRule | None, box: Box) -> None:
        slab, corner = values[box], tuple(boxes.corner(box))
        save = self.scratch.save_mask if self.dtype == bool else self.scratch.save
        save("slab", corner, open_in(slab, rule) if rule else np.asarray(slab))
        if self.has_mask:
            self.scratch.save_mask("masked", corner, np.ma.getmaskarray(slab))

    def read(self, box: Box) -> Array:
        block = self._read("slab", self.dtype, box)
        if not self.has_mask:
            return block
        return np.ma.MaskedArray(block, self._read("masked", np.dtype(bool), box))

    def _read(self, kind: str, dtype: np.dtype[np.generic], box: Box) -> Array:
        block = np.empty(boxes.extent(box), dtype)
        spans = zip(box, self.extent, strict=True)
        firsts = (range(part.start // side * side, part.stop, side) for part, side in spans)
        for corner in itertools.product(*firsts):
            shared = boxes.overlap(box, boxes.box_at(corner, self.extent))
            slab, part = self.scratch.load(kind, corner), boxes.counted_from(corner, shared)
            inside = unpack_mask(slab, self.extent[-1], part) if block.dtype == bool else slab[part]
            block[boxes.counted_from(boxes.corner(box), shared)] = inside
        return block
