"""An image of seeds, whose cells that are not 0 are a field's sources; and the nearest of them."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath._limits import check_size
from voxpath._messages import warn
from voxpath.formats.faults import DAMAGED, Fault, FileError, naming_file
from voxpath.formats.volume import Volume, slabs
from voxpath.grid import Field, Grid

_SLAB_CELLS = 1 << 22
_MOST_LISTED = 8
# ImageJ can open only the first three.
_LABEL_TYPES = ("uint8", "uint16", "int16", "int32", "int64", "uint64")


def marked_cells(values: NDArray[Any]) -> NDArray[np.bool_]:
    """Tell which cells are not 0. NaN counts as 0, as a medical image's background."""
    return np.asarray((values != 0) & ~np.isnan(values))


@dataclass
class SeedTally:
    """The seeds in an image or a part of one, and those of them that lie in usable cells."""

    cells: int = 0
    used_cells: int = 0
    labels: set[int] = dataclasses.field(default_factory=set)
    used_labels: set[int] = dataclasses.field(default_factory=set)

    @classmethod
    def of(cls, values: NDArray[Any], is_usable: NDArray[np.bool_]) -> "SeedTally":
        is_seed = marked_cells(values)
        seeds = values[is_seed]
        used = seeds[is_usable[is_seed]]
        return cls(len(seeds), len(used), _labels_among(seeds), _labels_among(used))

    def add(self, other: "SeedTally") -> None:
        self.cells += other.cells
        self.used_cells += other.used_cells
        self.labels |= other.labels
        self.used_labels |= other.used_labels

    def check(self, image: Volume) -> None:
        """Refuse an image with no seeds, and warn of labels that no search can begin from."""
        if not self.cells:
            raise _no_seed(image)
        if not self.used_cells:
            warn(f"{image.source}: every seed is in rock, or too near it, so no cell is reached")
        elif lost := sorted(self.labels - self.used_labels):
            listed = ", ".join(map(str, lost[:_MOST_LISTED]))
            if len(lost) > _MOST_LISTED:
                listed += f" and {len(lost) - _MOST_LISTED:,} more"
            subject = f"label {listed} lies" if len(lost) == 1 else f"labels {listed} lie"
            warn(f"{image.source}: {subject} wholly in rock, or too near it")


def _no_seed(image: Volume) -> FileError:
    return FileError(image.source, "marks no seed; every cell is 0")


def _is_label(values: NDArray[np.floating]) -> NDArray[np.bool_]:
    return np.asarray((values == np.floor(values)) & (np.abs(values) < np.float64(2**63)))


def _labels_among(values: NDArray[Any]) -> set[int]:
    labels = values[_is_label(values)] if values.dtype.kind == "f" else values
    return set(map(int, np.unique(labels).tolist()))


@dataclass(frozen=True, eq=False)
class SeededField(Field):
    """A field whose sources are the seeds in an image."""

    image: Volume = dataclasses.field(repr=False)
    is_seed: NDArray[np.bool_] = dataclasses.field(repr=False)
    tally: SeedTally

    @classmethod
    def search(cls, grid: Grid, image: Volume, limit: float | None, towards: bool) -> "SeededField":
        """Search from the seeds, and warn of labels that lie wholly in rock."""
        with naming_file(image.source, DAMAGED):
            check_size(image.shape, 1)
        is_seed, parts = np.empty(image.shape, bool), slabs(image.values, _SLAB_CELLS)
        for box in parts:
            is_seed[box] = marked_cells(image.values[box])
        if not is_seed.any():
            raise _no_seed(image)
        found, tally = grid.field(is_seed, limit, towards=towards), SeedTally()
        for box in parts:
            if is_seed[box].any():
                tally.add(SeedTally.of(image.values[box], found.distances[box] == 0))
        tally.check(image)
        return cls(found.distances, found.predecessors, image, is_seed, tally)

    def labels(self) -> NDArray[np.integer]:
        """Return each seed's value, in the order in which a field numbers its sources."""
        with naming_file(self.image.source):
            check_size(self.image.shape, self.image.values.dtype.itemsize)
            values = np.asarray(self.image.values)[self.is_seed]
            if values.dtype.kind == "f" and not (is_label := _is_label(values)).all():
                faulty = values[~is_label][0]
                raise Fault(f"a seed has the value {faulty:g}, but labels are whole numbers")
        return values.astype(_type_for(int(values.min()), int(values.max())))


def nearest_labels(field: Field) -> NDArray[np.integer]:
    """Return the label of each cell's nearest source, or else its number from 1; 0 if unreached."""
    numbers = field.nearest_sources()
    numbers += 1
    if not isinstance(field, SeededField):
        return numbers.astype(_type_for(0, int(numbers.max())), copy=False)
    return np.asarray(np.insert(field.labels(), 0, 0)[numbers])


def _type_for(least: int, greatest: int) -> np.dtype[Any]:
    """Return the smallest type that holds these labels."""
    ranges = (np.iinfo(name) for name in _LABEL_TYPES)
    return next(fits.dtype for fits in ranges if fits.min <= least and greatest <= fits.max)
