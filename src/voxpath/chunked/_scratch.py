"""The working files that workers share. Each is replaced whole, so a kill never tears one."""

import io
import math
import mmap
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from voxpath.chunked._tiling import Chunk, Tiling
from voxpath.formats.faults import Fault, naming_file
from voxpath.formats.outputs.flushing import flush
from voxpath.grid import boxes
from voxpath.grid.boxes import Box, Shape

Array = NDArray[Any]

_LOST = "a working file is missing or cut short"
_REPLACE_TRIES, _REPLACE_PAUSE_SECONDS = 100, 0.02
# NumPy parses a file's header as Python, which in early releases of 3.11 is not safe in threads.
_parsing_header = threading.Lock()


@dataclass(frozen=True)
class Scratch:
    """Holds a file of each kind for each chunk, named like `open_0_3_1`."""

    folder: Path
    tiling: Tiling

    def path(self, kind: str, chunk: Chunk) -> Path:
        return self.folder / "_".join(map(str, (kind, *chunk)))

    def chunks_with(self, kind: str) -> set[Chunk]:
        return {_chunk_of(path) for path in self.folder.glob(f"{kind}_*")}

    def intact_chunks_with(self, kind: str) -> set[Chunk]:
        """Like `chunks_with`, but leave out files that a crash or a full disk has cut short."""
        found = set()
        for chunk in self.chunks_with(kind):
            with suppress(Fault):
                self.load(kind, chunk)
                found.add(chunk)
        return found

    def save(self, kind: str, chunk: Chunk, values: Array) -> None:
        self.publish(self.draft(values), kind, chunk)

    def draft(self, values: Array) -> str:
        """Write a file that nothing reads until it is published. Return its name."""
        content = io.BytesIO()  # NumPy's own writing hides the cause of a full disk
        np.save(content, values)
        name = f"draft_{uuid.uuid4().hex}"
        (self.folder / name).write_bytes(content.getbuffer())
        flush(self.folder / name)
        return name

    def publish(self, draft: str, kind: str, chunk: Chunk) -> None:
        for _ in range(_REPLACE_TRIES):
            with suppress(PermissionError):  # Windows refuses while another worker is reading it
                (self.folder / draft).replace(self.path(kind, chunk))
                return
            time.sleep(_REPLACE_PAUSE_SECONDS)
        (self.folder / draft).replace(self.path(kind, chunk))

    def load(self, kind: str, chunk: Chunk) -> Array:
        """Map a file into memory. Windows cannot replace it until the result is dropped."""
        with _reading(), self.path(kind, chunk).open("rb") as file:
            shape, is_fortran, dtype = _read_header(file)
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            values = np.frombuffer(mapped, dtype, math.prod(shape), file.tell())
            return values.reshape(shape, order="F" if is_fortran else "C")

    def save_mask(self, kind: str, chunk: Chunk, mask: Array) -> None:
        self.save(kind, chunk, np.packbits(mask, axis=-1))

    def load_mask(self, kind: str, chunk: Chunk, box: Box | None = None) -> Array:
        extent = self.tiling.extent(chunk)
        return unpack_mask(self.load(kind, chunk), extent[-1], box or boxes.whole(extent))

    def load_face(self, kind: str, chunk: Chunk, face: int) -> Array:
        """Read the distances on one face of a border, which may be replaced at any time."""
        *earlier, shape = self.tiling.face_shapes(chunk)[: face + 1]
        with _reading(), self.path(kind, chunk).open("rb") as file:
            _, _, dtype = _read_header(file)
            file.seek(dtype.itemsize * sum(map(math.prod, earlier)), io.SEEK_CUR)
            return np.frombuffer(file.read(dtype.itemsize * math.prod(shape)), dtype).reshape(shape)


def unpack_mask(packed: Array, width: int, box: Box) -> Array:
    """Return a box of a mask that `save_mask` has packed, whose rows have `width` cells."""
    first, end, _ = box[-1].indices(width)
    packed = packed[box[:-1]][..., first // 8 : -(-end // 8)]
    # Unpacking all in one run is several times quicker than row by row.
    rows = np.unpackbits(packed.ravel()).view(bool).reshape(*packed.shape[:-1], -1)
    return rows[..., first % 8 : first % 8 + end - first]


def _read_header(file: BinaryIO) -> tuple[Shape, bool, np.dtype[Any]]:
    """Return the shape of a `.npy` file, whether it is in Fortran order, and its type."""
    np.lib.format.read_magic(file)
    length = file.read(2)
    return _parsed_header(length + file.read(int.from_bytes(length, "little")))


@lru_cache  # most files have the same header, and parsing it takes longer than reading them
def _parsed_header(header: bytes) -> tuple[Shape, bool, np.dtype[Any]]:
    with _parsing_header:
        return np.lib.format.read_array_header_1_0(io.BytesIO(header))


def _chunk_of(path: Path) -> Chunk:
    return tuple(map(int, path.name.split("_")[1:]))


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (EOFError, ValueError):
        raise Fault(f"{_LOST}; run this again to mend it") from None


@contextmanager
def working_in(place: Path) -> Iterator[None]:
    """Name the place in any error, and say why a working file may be missing."""
    with naming_file(str(place)):
        try:
            yield
        except FileNotFoundError as error:
            raise Fault(
                f"{_LOST}: the workers do not share this storage, or another run has taken the "
                "work over, or it was deleted, in which case run this again"
            ) from error
