"""An image of seeds, whose cells that are not 0 are a field's sources; and the nearest of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath._limits import check_size
from voxpath._messages import warn
from voxpath.formats.faults import DAMAGED, Fault, FileError, naming_file
from voxpath.formats.overlay import overlaid_volume
from voxpath.formats.volume import FilePath, Volume, slabs
from voxpath.grid import Field

_SLAB_CELLS = 1 << 22
# The first three are those that ImageJ knows.
_LABEL_TYPES = ("uint8", "uint16", "int16", "int32", "int64", "uint64")


def seed_volume(path: FilePath, volume: Volume) -> Volume:
    """Return the seeds for a volume, left on disk where the format allows."""
    return overlaid_volume(path, volume, "seed")


def seed_cells(values: NDArray[Any]) -> NDArray[np.bool_]:
    """Tell which cells are seeds. NaN is none, since medical images use it for their background."""
    return np.asarray((values != 0) & ~np.isnan(values))


def check_found(seeds: Volume, has_any: bool, has_usable: bool) -> None:
    if not has_any:
        raise FileError(f"{seeds.source}: marks no seed; every cell is 0")
    if not has_usable:
        warn(f"{seeds.source}: every seed is in rock, or too near it, so no cell is reached")


@dataclass(frozen=True)
class Seeds:
    """An image of seeds, in memory."""

    image: Volume
    mask: NDArray[np.bool_]

    @classmethod
    def read(cls, image: Volume) -> "Seeds":
        with naming_file(image.source, DAMAGED):
            check_size(image.shape, 1)
        mask = np.empty(image.shape, bool)
        for box in slabs(image.values, _SLAB_CELLS):
            mask[box] = seed_cells(image.values[box])
        check_found(image, has_any=bool(mask.any()), has_usable=True)
        return cls(image, mask)

    def check_used_by(self, field: Field) -> None:
        is_used = field.distances.min(initial=np.inf) == 0
        check_found(self.image, has_any=True, has_usable=bool(is_used))

    def labels(self) -> NDArray[np.integer]:
        """Return each seed's value, in the order in which a field numbers its sources."""
        with naming_file(self.image.source):
            check_size(self.image.shape, self.image.values.dtype.itemsize)
            values = np.asarray(self.image.values)[self.mask]
            if values.dtype.kind == "f":
                is_label = (values == np.floor(values)) & (np.abs(values) < np.float64(2**63))
                if not is_label.all():
                    faulty = values[~is_label][0]
                    raise Fault(f"a seed has the value {faulty:g}, but labels are whole numbers")
        return values.astype(_type_for(int(values.min()), int(values.max())))


def nearest_labels(field: Field, labels: NDArray[np.integer] | None) -> NDArray[np.integer]:
    """Return the label of each cell's nearest source, or else its number from 1; 0 if unreached."""
    numbers = field.nearest_sources()
    numbers += 1
    if labels is None:
        return numbers.astype(_type_for(0, int(numbers.max())), copy=False)
    return np.asarray(np.insert(labels, 0, 0)[numbers])


def _type_for(least: int, greatest: int) -> np.dtype[Any]:
    """Return the smallest type that holds these labels."""
    ranges = (np.iinfo(name) for name in _LABEL_TYPES)
    return next(fits.dtype for fits in ranges if fits.min <= least and greatest <= fits.max)
