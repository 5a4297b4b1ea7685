"""The values behind a NRRD or MetaImage header: after it, in another file, or in many.

The first axis runs fastest. Neither pynrrd nor ITK notices every failed checksum, pynrrd reads no
list of files, and ITK prints its complaints to standard error. So we unpack the values ourselves.
"""

import bz2
import io
import math
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Literal

import numpy as np
from numpy.typing import NDArray

from voxpath._limits import check_size
from voxpath._messages import counted, shape_text
from voxpath.formats.faults import Fault, naming_file
from voxpath.formats.picking import View
from voxpath.formats.volume import Values
from voxpath.formats.volumes.raw import raw_values

Encoding = Literal["raw", "text", "hex", "zlib", "bzip2"]  # zlib stands for gzip too

AT_THE_END = -1  # as a number of bytes to skip: all but the values
_BLOCK_BYTES = 1 << 20
_ZLIB_BLOCK_BYTES = 1 << 14  # which can unpack to a thousand times as much
_ZLIB_OR_GZIP = zlib.MAX_WBITS | 32


@dataclass(frozen=True)
class DataFiles:
    """Each file holds an equal share of the values, after the same skips in this order."""

    paths: Sequence[Path]
    dtype: np.dtype[Any]
    encoding: Encoding
    start: int = 0  # bytes of the file itself
    line_skip: int = 0
    byte_skip: int = 0  # bytes after unpacking

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(map(str, self.paths))

    def read(self, view: View) -> Values:
        """Return the view's values, which are read lazily if they lie raw in one file."""
        cells, count = math.prod(view.stored_shape), len(self.paths)
        if not count or cells % count:
            raise Fault(f"its cells cannot be shared equally among {counted(count, 'data file')}")
        if min(self.start, self.line_skip, self.byte_skip - AT_THE_END) < 0:
            raise Fault("its header asks to skip a negative number of bytes or lines")
        for path in self.paths:
            if not path.is_file():
                raise Fault(f"its values are in {path}, which is missing")
        if self.encoding == "raw" and count == 1:
            with self.paths[0].open("rb") as file:
                first = self._skip_lines(file)
            offset = first + self._offset(self.paths[0].stat().st_size - first, view)
            return raw_values(self.paths[0], offset, view, self.dtype, fortran_order=True)
        check_size(view.shape, 2 * self.dtype.itemsize * cells / math.prod(view.shape))
        stored = np.empty((count, cells // count), self.dtype.newbyteorder("="))
        for share, path in zip(stored, self.paths, strict=True):
            with naming_file(str(path), "its values are damaged"), path.open("rb") as file:
                self._skip_lines(file)
                share[:] = self._share(file, view)
        values = stored.reshape(view.stored_shape[::-1]).T[view.index()]
        return np.asfortranarray(values) if values.size == cells else values.copy(order="F")

    def _skip_lines(self, file: BinaryIO) -> int:
        file.seek(self.start)
        if not all(file.readline() for _ in range(self.line_skip)):
            raise Fault("cut short in the lines before its values")
        return file.tell()

    def _share(self, file: BinaryIO, view: View) -> NDArray[Any]:
        cells = math.prod(view.stored_shape) // len(self.paths)
        if self.encoding == "text":
            file.seek(max(self.byte_skip, 0), io.SEEK_CUR)
            words = file.read().replace(b",", b" ").split()
            if len(words) != cells:
                raise Fault(f"there are {len(words):,} values, where its header has {cells:,}")
            return np.array(words).astype(self.dtype)
        needed, found, content = cells * self.dtype.itemsize, 0, bytearray()
        # Go on to the very end, since only there is the checksum compared.
        for block in _unpacked(file, self.encoding):
            found += len(block)
            if self.byte_skip == AT_THE_END:
                content += block
                del content[:-needed]
            elif len(content) < self.byte_skip + needed:
                content += block
        self._offset(found, view)
        return np.frombuffer(content, self.dtype, cells, max(self.byte_skip, 0))

    def _offset(self, size: int, view: View) -> int:
        """Return where the values begin in a file's bytes, if there are as many as there should."""
        needed = math.prod(view.stored_shape) * self.dtype.itemsize // len(self.paths)
        offset = max(size - needed, 0) if self.byte_skip == AT_THE_END else self.byte_skip
        found = max(size - offset, 0)
        sizes = f"{found:,} bytes of values, where {shape_text(view.shape)} cells take {needed:,}"
        sizes += " in each file" * (len(self.paths) > 1)
        if found < needed:
            raise Fault(f"cut short: there are {sizes}")
        # Some writers end with a new line. A file of another format, whose header is skipped, may
        # have a trailer too, but a whole spare plane points to a wrong size or type.
        spare = needed // max(view.stored_shape) - 1 if self.byte_skip else 0
        if found - needed > max(spare, len("\r\n")):
            raise Fault(f"there are {sizes}; correct the header's sizes, type or bytes to skip")
        return offset


def numbered_files(folder: Path, pattern: str, numbers: range) -> list[Path]:
    """Return the files that a pattern such as slice%03d.raw names."""
    paths = []
    for number in numbers:
        paths.append(folder / (pattern % number))
        if not paths[-1].is_file():
            raise Fault(f"its values are in {paths[-1]}, which is missing")
    return paths


def _unpacked(file: BinaryIO, encoding: Encoding) -> Iterator[bytes]:
    if encoding == "hex":
        yield bytes.fromhex("".join(file.read().decode().split()))
    elif encoding == "zlib":
        yield from _inflated(file)
    else:
        stream = bz2.BZ2File(file) if encoding == "bzip2" else file
        while block := stream.read(_BLOCK_BYTES):
            yield block


def _inflated(file: BinaryIO) -> Iterator[bytes]:
    """Unlike the gzip module, this takes zlib's format too, and a new line after the end."""
    unpacker = zlib.decompressobj(_ZLIB_OR_GZIP)
    while block := unpacker.unused_data + file.read(_ZLIB_BLOCK_BYTES):
        if unpacker.eof:
            if not block.startswith(b"\x1f\x8b"):  # gzip allows one stream after another
                break
            unpacker = zlib.decompressobj(_ZLIB_OR_GZIP)
        yield unpacker.decompress(block)
    if not unpacker.eof:
        raise Fault("cut short in its compressed values")
