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
from voxpath.formats.volumes.shades import COLOURS, one_channel, picked_channel, picture_frame

_PNG, _BMP = b"\x89PNG\r\n\x1a\n", b"BM"
_HEADER_BYTES = 30  # enough to reach the bits of a pixel, in either format


def read(path: Path, pick: Mapping[str, int] | None = None) -> Volume:
    size, bits = read_header(path)
    channel = picked_channel(size, pick)
    check_size(size, (COLOURS + 2) * bits // 8)  # the colours, an opacity, and our copy
    return Volume(decoded(path, channel), picture_frame(2))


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


def decoded(file: Path, channel: int | None) -> NDArray[Any]:
    content = file.read_bytes()
    decode = imagecodecs.png_decode if content.startswith(_PNG) else imagecodecs.bmp_decode
    return one_channel(decode(content), channel)
