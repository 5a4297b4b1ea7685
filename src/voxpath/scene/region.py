"""The part of an image that is the sample. The rest is masked, as cells with no data are."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath.formats.faults import FileError
from voxpath.formats.volume import Box, LazyValues, Source, Values, Volume, slabs
from voxpath.grid.selection import is_masked
from voxpath.scene.overlay import overlaid_volume
from voxpath.scene.seeds import marked_cells

_SLAB_CELLS = 1 << 22
_Test = Callable[[NDArray[Any]], NDArray[np.bool_]]


def within_region(volume: Volume, source: Source) -> Volume:
    """Return the volume, masked where the region is 0."""
    region = overlaid_volume(source, volume, "region")
    if not any(marked_cells(region.values[box]).any() for box in slabs(region.values, _SLAB_CELLS)):
        raise FileError(region.source, "marks no region; every cell is 0")
    return replace(_masked(volume, region.values, _is_unmarked), files=volume.files + region.files)


def masked_like(volume: Volume, other: Values) -> Volume:
    """Return the volume, masked wherever another array on it is."""
    has_mask = other.has_mask if isinstance(other, LazyValues) else is_masked(other)
    return _masked(volume, other, np.ma.getmaskarray) if has_mask else volume


def _is_unmarked(block: NDArray[Any]) -> NDArray[np.bool_]:
    return ~marked_cells(block)


def _masked(volume: Volume, other: Values, is_outside: _Test) -> Volume:
    """Neither array is read until it is needed."""
    lazy = [part for part in (volume.values, other) if isinstance(part, LazyValues)]
    masked = LazyValues(
        volume.source,
        volume.shape,
        volume.values.dtype,
        lazy[0].chunks if lazy else (1, *volume.shape[1:]),
        partial(_read_masked, volume.values, other, is_outside),
        decodes_whole_chunks=any(part.decodes_whole_chunks for part in lazy),
        is_on_disk=len(lazy) == 2 and all(part.is_on_disk for part in lazy),
        has_mask=True,
    )
    return replace(volume, values=masked)


def _read_masked(values: Values, other: Values, is_outside: _Test, box: Box) -> NDArray[Any]:
    return np.ma.masked_where(is_outside(other[box]), values[box])
