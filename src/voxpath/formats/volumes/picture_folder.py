"""A folder of PNG or BMP slices in natural order, read lazily."""

import struct
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray

from voxpath._limits import check_size
from voxpath.formats.faults import DAMAGED, Fault, naming_file, sides
from voxpath.formats.frame import Frame
from voxpath.formats.picking import pick_example, view_of
from voxpath.formats.volume import Box, LazyValues, Volume
from voxpath.formats.volumes.folders import PICTURE_SUFFIXES, files_ending
from voxpath.formats.volumes.slice_names import in_order
from voxpath.grid import boxes

_PNG, _BMP = b"\x89PNG\r\n\x1a\n", b"BM"
_HEADER_BYTES = 30  # enough to reach the bits of a pixel, in either format
_COLOURS = 3
_FRAME = Frame(("page", "row", "column"), "zyx", is_xyz_stated=True)


def read(path: Path, pick: Mapping[str, int] | None = None) -> Volume:
    files, doubts = in_order(files_ending(path, PICTURE_SUFFIXES))
    size, bits = _header(files[0])
    for file in files[1:]:
        its_size, its_bits = _header(file)
        if its_size != size:
            raise Fault(
                f"slices of different sizes: {file.name} is {sides(its_size)}, "
                f"but {files[0].name} is {sides(size)}"
            )
        if its_bits != bits:
            raise Fault(
                f"slices of different types: {file.name} has {its_bits} bits, "
                f"but {files[0].name} has {bits}"
            )
    dtype, pick = np.dtype(f"uint{bits}"), pick or {}
    view = view_of((len(files), *size, _COLOURS), dtype, "zyxc", {"c": 0, **pick})
    slices = _Slices(tuple(file.absolute() for file in files), size, dtype, pick.get("c"))
    values = LazyValues(
        str(path), view.shape, dtype, (1, *size), slices.read, decodes_whole_chunks=True
    )
    return Volume(values, _FRAME, doubts=tuple(doubts))


def _header(file: Path) -> tuple[tuple[int, int], int]:
    """Return the rows and columns, and the bits of each value once it is decoded."""
    with naming_file(str(file), DAMAGED), file.open("rb") as stream:
        header = stream.read(_HEADER_BYTES)
        if header.startswith(_PNG):
            width, height, bits = struct.unpack_from(">IIB", header, 16)
            return (height, width), max(bits, 8)
        if header.startswith(_BMP):
            width, height = struct.unpack_from("<ii", header, 18)
            return (abs(height), width), 8  # the height's sign says which row is stored first
        raise Fault("not a PNG or BMP image")


@dataclass(frozen=True)
class _Slices:
    files: tuple[Path, ...]
    size: tuple[int, int]
    dtype: np.dtype[Any]
    channel: int | None

    def read(self, box: Box) -> NDArray[Any]:
        pages, rows, columns = box
        check_size(self.size, (_COLOURS + 1) * self.dtype.itemsize)
        block = np.empty(boxes.extent(box), self.dtype)
        for page, file in zip(block, self.files[pages], strict=True):
            with naming_file(str(file), DAMAGED):
                content = file.read_bytes()
                is_png = content.startswith(_PNG)
                pixels = (imagecodecs.png_decode if is_png else imagecodecs.bmp_decode)(content)
                page[...] = self._one_channel(np.atleast_3d(pixels))[rows, columns]
        return block

    def _one_channel(self, pixels: NDArray[Any]) -> NDArray[Any]:
        """Many programs save grey as three equal colours, and add an opacity that says nothing."""
        if pixels.shape[2] in (2, 4):
            pixels, opacity = pixels[..., :-1], pixels[..., -1]
            if opacity.min() != opacity.max():
                raise Fault("parts of the image are transparent; save it as plain greyscale")
        if self.channel is not None and pixels.shape[2] == _COLOURS:
            return pixels[..., self.channel]
        if (pixels != pixels[..., :1]).any():
            raise Fault(
                "the image is in colour; save it as greyscale, "
                f"or pick a channel, as in {pick_example(['c'])}"
            )
        return pixels[..., 0]
