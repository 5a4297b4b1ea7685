"""One PNG or BMP picture."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from PIL import BmpImagePlugin, ImageFile, PngImagePlugin

from voxpath._limits import check_size
from voxpath.formats.faults import Fault
from voxpath.formats.volume import Volume
from voxpath.formats.volumes.shades import COLOURS, one_channel, picked_channel, picture_frame


def read(path: Path, pick: Mapping[str, int] | None = None, as_labels: bool = False) -> Volume:
    size, bits = read_header(path)
    channel = picked_channel(size, pick)
    check_size(size, (COLOURS + 2) * bits // 8)  # the colours, an opacity, and our copy
    return Volume(decoded(path, channel, as_labels), picture_frame(2))


def read_header(file: Path) -> tuple[tuple[int, int], int]:
    """Return the rows and columns, and the bits of each value once it is decoded."""
    with _opened(file) as image:
        has_16_bits = image.format == "PNG" and "16" in str(image.tile[0].args)
        return (image.height, image.width), 16 if has_16_bits else 8


def decoded(file: Path, channel: int | None, as_labels: bool) -> NDArray[Any]:
    with _opened(file) as image:
        image.verify()  # neither decoder checks every one of a PNG's checksums
    with _opened(file) as image:
        if as_labels and image.mode == "P":
            return np.asarray(image)
        if image.format == "PNG":  # Pillow would cut colours of 16 bits down to 8
            return one_channel(imagecodecs.png_decode(file.read_bytes()), channel)
        shades = image.convert({"P": "RGB", "1": "L"}.get(image.mode, image.mode))
        return one_channel(np.asarray(shades), channel)


def _opened(file: Path) -> ImageFile.ImageFile:
    """Image.open would refuse a picture of 180 million cells, which we have a guard for."""
    with file.open("rb") as stream:
        signature = stream.read(4)
    if signature == b"\x89PNG":
        return PngImagePlugin.PngImageFile(file)
    if signature.startswith(b"BM"):
        return BmpImagePlugin.BmpImageFile(file)
    raise Fault("not a PNG or BMP image")
