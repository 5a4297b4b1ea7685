"""One PNG or BMP picture."""

import struct
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import imagecodecs
from numpy.typing import NDArray

from voxpath._limits import check_size
from voxpath.formats.faults import Fault
from voxpath.formats.volume import Volume
from voxpath.formats.volumes.palettes import bmp_of_places, png_of_places
from voxpath.formats.volumes.shades import COLOURS, one_channel, picked_channel, picture_frame

_PNG, _BMP = b"\x89PNG\r\n\x1a\n", b"BM"
_HEADER_BYTES = 30  # enough to reach the bits of a pixel, in either format


def read(path: Path, pick: Mapping[str, int] | None = None, as_labels: bool = False) -> Volume:
    size, bits = read_header(path)
    channel = picked_channel(size, pick)
    check_size(size, (COLOURS + 2) * bits // 8)  # the colours, an opacity, and our copy
    return Volume(decoded(path, channel, as_labels), picture_frame(2))


def read_header(file: Path) -> tuple[tuple[int, int], int]:
    """Return the rows and columns, and the bits of each value once it is decoded."""
    with file.open("rb") as stream:
        header = stream.read(_HEADER_BYTES)
    if header.startswith(_PNG):
        width, height, bits = struct.unpack_from(">IIB", header, 16)
        return (height, width), max(bits, 8)
    if header.startswith(_BMP):
        width, height = struct.unpack_from("<ii", header, 18)
        return (abs(height), width), 8  # the height's sign says which row is stored first
    raise Fault("not a PNG or BMP image")


def decoded(file: Path, channel: int | None, as_labels: bool) -> NDArray[Any]:
    content = file.read_bytes()
    if content.startswith(_PNG):
        pixels = imagecodecs.png_decode(png_of_places(content) if as_labels else content)
    else:
        pixels = imagecodecs.bmp_decode(bmp_of_places(content) if as_labels else content)
    return one_channel(pixels, channel)
