"""The working files that workers share. Each is replaced whole, so a kill never tears one."""

import io
import math
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath.chunked._tiling import FACES, Chunk, Tiling
from voxpath.formats.faults import Fault, FileError, naming_file
from voxpath.grid.boxes import Box

Array = NDArray[Any]


@dataclass(frozen=True)
class Scratch:
    """Holds a file of each kind for each chunk, named like `open_0_3_1`."""

    folder: Path
    tiling: Tiling

    def path(self, kind: str, chunk: Chunk) -> Path:
        return self.folder / "_".join(map(str, (kind, *chunk)))

    def chunks_with(self, kind: str) -> set[Chunk]:
        names = (path.name.split("_") for path in self.folder.glob(f"{kind}_*"))
        return {tuple(map(int, name[1:])) for name in names}

    def save(self, kind: str, chunk: Chunk, values: Array) -> None:
        content = io.BytesIO()  # NumPy's own writing hides the cause of a full disk
        np.save(content, values)
        draft = self.folder / f"draft_{uuid.uuid4().hex}"
        draft.write_bytes(content.getbuffer())
        draft.replace(self.path(kind, chunk))

    def load(self, kind: str, chunk: Chunk) -> Array:
        return np.asarray(np.load(str(self.path(kind, chunk)), mmap_mode="r"))  # a Path is slower

    def save_open(self, chunk: Chunk, is_open: Array) -> None:
        self.save("open", chunk, np.packbits(is_open, axis=2))

    def load_open(self, chunk: Chunk, box: Box) -> Array:
        width = self.tiling.extent(chunk)[2]
        rows = np.unpackbits(self.load("open", chunk)[box[:2]], axis=2, count=width)
        return rows.view(bool)[:, :, box[2]]

    def load_face(self, kind: str, chunk: Chunk, face: int) -> Array:
        """Return the distances on one face, which are inf until the chunk has been searched."""
        blank = np.broadcast_to(np.inf, self.tiling.extent(chunk))
        shape = blank[FACES[face]].shape
        if not self.path(kind, chunk).exists():
            return blank[FACES[face]]
        first = sum(blank[earlier].size for earlier in FACES[:face])
        return self.load(kind, chunk)[first : first + math.prod(shape)].reshape(shape)


def take_over(home: Path) -> Path:
    """Rename the working folder, so that tasks left over from a killed run cannot write to it."""
    for folder in home.glob("work*"):
        return folder.rename(home / f"work-{uuid.uuid4().hex}")
    raise FileError(f"{home}: the working files are gone; delete it and start again")


@contextmanager
def working_in(place: Path) -> Iterator[None]:
    """Name the place in any error, and say why a working file may be missing."""
    with naming_file(str(place)):
        try:
            yield
        except FileNotFoundError as error:
            raise Fault(
                "a working file is missing: either the workers do not share this storage, "
                "or another run has taken the work over"
            ) from error
