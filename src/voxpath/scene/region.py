"""The part of an image that is the sample. The rest is masked, as cells with no data are."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath.formats.faults import FileError
from voxpath.formats.volume import Box, LazyValues, Source, Values, Volume, slabs
from voxpath.scene.overlay import overlaid_volume
from voxpath.scene.seeds import marked_cells

_SLAB_CELLS = 1 << 22


def within_region(volume: Volume, source: Source) -> Volume:
    """Return the volume, masked where the region is 0. Neither is read until it is needed."""
    region, values = overlaid_volume(source, volume, "region"), volume.values
    if not any(marked_cells(region.values[box]).any() for box in slabs(region.values, _SLAB_CELLS)):
        raise FileError(region.source, "marks no region; every cell is 0")
    lazy = [part for part in (values, region.values) if isinstance(part, LazyValues)]
    masked = LazyValues(
        volume.source,
        volume.shape,
        values.dtype,
        lazy[0].chunks if lazy else (1, *volume.shape[1:]),
        partial(_read_within, values, region.values),
        decodes_whole_chunks=any(part.decodes_whole_chunks for part in lazy),
        is_on_disk=len(lazy) == 2 and all(part.is_on_disk for part in lazy),
        has_mask=True,
    )
    return replace(volume, values=masked, files=(*volume.files, *region.files))


def _read_within(values: Values, region: Values, box: Box) -> NDArray[Any]:
    return np.ma.masked_where(~marked_cells(region[box]), values[box])
