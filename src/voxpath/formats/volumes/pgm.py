"""A Netpbm picture, in binary or in text.

Programs give the name .pgm to its kinds for one bit and for colour too, so those are read as well.
"""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath._limits import check_size
from voxpath._messages import shape_text
from voxpath.formats import text
from voxpath.formats.faults import Fault
from voxpath.formats.volume import Volume
from voxpath.formats.volumes.shades import COLOURS, one_channel, picked_channel, picture_frame

_NUMBER = rb"(?:\s|#[^\r\n]*+)++(\d{1,18})"  # after any spaces and comments
_SIZE = re.compile(rb"(?:\xef\xbb\xbf)?\s*P([1-6])" + _NUMBER * 2)
_GREATEST = re.compile(_NUMBER)
_COMMENT = re.compile(rb"#[^\r\n]*")
_NOT_A_NUMBER = re.compile(rb"[^\s\d]\S*|\d{6}\S*")
# The kinds, by the digit after the P.
_IN_TEXT, _ONE_BIT, _IN_COLOUR = (1, 2, 3), (1, 4), (3, 6)
_LONGEST_HEADER = 1 << 16
_WHITE = np.uint8(255)


def read(path: Path, pick: Mapping[str, int] | None = None) -> Volume:
    pixels, _ = decoded(path)
    return Volume(one_channel(pixels, picked_channel(pixels.shape[:2], pick)), picture_frame(2))


def decoded(path: Path) -> tuple[NDArray[Any], int]:
    """Return the grey or the colours of each pixel, and the value of white."""
    with path.open("rb") as file:
        kind, size, greatest, end = _header(file.read(_LONGEST_HEADER))
        picked_channel(size, None)  # refuses a picture with no cells
        shape = (*size, COLOURS if kind in _IN_COLOUR else 1)
        check_size(size, shape[2] * (16 if kind in _IN_TEXT else 4))
        file.seek(end)
        body = file.read()
    if kind in _IN_TEXT:
        values = _checked_count(_in_text(body, kind), shape)
    elif kind in _ONE_BIT:  # each row is padded to whole bytes
        packed = _in_binary(body, (size[0], math.ceil(size[1] / 8)), np.dtype(np.uint8))
        values = np.unpackbits(packed, axis=1, count=size[1])
    else:
        values = _in_binary(body, shape, np.dtype(">u2" if greatest > 255 else "u1"))
    if values.max() > greatest:
        raise Fault(f"holds the value {values.max()}, but its header allows up to {greatest}")
    values = values.astype(np.min_scalar_type(greatest))
    if kind in _ONE_BIT:  # there, 1 is black
        return (1 - values) * _WHITE, int(_WHITE)
    return values, greatest


def _header(opening: bytes) -> tuple[int, tuple[int, int], int, int]:
    """Return the kind, the rows and columns, the greatest value, and where the header ends."""
    if not (found := _SIZE.match(opening)):
        raise Fault("not a PGM image, which begins with P2 or P5, a width and a height")
    kind, width, height = map(int, found.groups())
    if kind in _ONE_BIT:
        return kind, (height, width), 1, found.end()
    greatest = _GREATEST.match(opening, found.end())
    if not greatest or not 0 < int(greatest[1]) < 2**16:
        raise Fault("its header must end with the greatest value, from 1 to 65535")
    return kind, (height, width), int(greatest[1]), greatest.end()


def _in_text(body: bytes, kind: int) -> NDArray[Any]:
    body = _COMMENT.sub(b"", body).strip()
    if kind in _ONE_BIT:  # whose digits need no spaces between them
        body = re.sub(rb"\d", rb"\g<0> ", body)
    if faulty := _NOT_A_NUMBER.search(body):
        found = text.quoted(faulty[0].decode(errors="replace"))
        raise Fault(f"the values must be whole numbers from 0 to 65535, but it holds {found}")
    return np.fromstring(body, np.uint32, sep=" ")


def _checked_count(values: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    if len(values) != (needed := math.prod(shape)):
        raise Fault(
            f"holds {len(values):,} values, but {shape_text(shape[:2])} cells take {needed:,}"
        )
    return values.reshape(shape)


def _in_binary(body: bytes, shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
    """One space or line end comes before the values, and some programs add one after."""
    needed = math.prod(shape) * dtype.itemsize
    start = 2 if body.startswith(b"\r\n") and len(body) >= needed + 2 else 1
    if not body[:1].isspace() or len(body) < start + needed or body[start + needed :].strip():
        found = max(len(body) - start, 0)
        raise Fault(f"holds {found:,} bytes of values, but its header asks for {needed:,}")
    return np.frombuffer(body, dtype, math.prod(shape), start).reshape(shape)
