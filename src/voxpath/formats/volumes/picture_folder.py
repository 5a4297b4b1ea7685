"""A folder of PNG or BMP slices in natural order, read lazily."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath._limits import check_size
from voxpath.formats.faults import DAMAGED, Fault, check_same_size, naming_file
from voxpath.formats.volume import Box, LazyValues, Volume
from voxpath.formats.volumes import picture
from voxpath.formats.volumes.folders import PICTURE_SUFFIXES, files_ending, links_among
from voxpath.formats.volumes.shades import COLOURS, picked_channel, picture_frame
from voxpath.formats.volumes.slice_names import in_order
from voxpath.grid import boxes


def read(path: Path, pick: Mapping[str, int] | None = None, as_labels: bool = False) -> Volume:
    files, is_flat, pick = in_order(files_ending(path, PICTURE_SUFFIXES), pick)
    if is_flat:
        with naming_file(str(files[0]), DAMAGED):
            return replace(picture.read(files[0], pick, as_labels), files=links_among(files))
    size, bits = _header(files[0])
    for file in files[1:]:
        its_size, its_bits = _header(file)
        check_same_size(file.name, its_size, files[0].name, size)
        if its_bits != bits:
            raise Fault(
                f"slices of different types: {file.name} has {its_bits} bits, "
                f"but {files[0].name} has {bits}"
            )
    dtype, shape = np.dtype(f"uint{bits}"), (len(files), *size)
    places = tuple(file.absolute() for file in files)
    slices = _Slices(places, size, dtype, picked_channel(size, pick), as_labels)
    values = LazyValues(str(path), shape, dtype, (1, *size), slices.read, decodes_whole_chunks=True)
    return Volume(values, picture_frame(3), files=links_among(files))


def _header(file: Path) -> tuple[tuple[int, int], int]:
    with naming_file(str(file), DAMAGED):
        return picture.read_header(file)


@dataclass(frozen=True)
class _Slices:
    files: tuple[Path, ...]
    size: tuple[int, int]
    dtype: np.dtype[Any]
    channel: int | None
    as_labels: bool

    def read(self, box: Box) -> NDArray[Any]:
        pages, rows, columns = box
        check_size(self.size, (COLOURS + 1) * self.dtype.itemsize)
        block = np.empty(boxes.extent(box), self.dtype)
        for page, file in zip(block, self.files[pages], strict=True):
            with naming_file(str(file), DAMAGED):
                page[...] = picture.decoded(file, self.channel, self.as_labels)[rows, columns]
        return block
