"""What is known of a chunk's cells, in working files that are numbered by round."""

from dataclasses import dataclass

import numpy as np

from voxpath.chunked._flooding import ChunkedFlood
from voxpath.chunked._scratch import Array
from voxpath.chunked._tiling import Chunk

# For each chunk that has been reached, the round that last changed it.
Versions = dict[Chunk, int]


def unreached(count: int, axes: int) -> Array:
    """Return a record for each cell. Its parent lies `leg` back, at the distance `before`."""
    records = np.zeros(count, [("distance", "<f8"), ("before", "<f8"), ("leg", "<i2", (axes,))])
    records["distance"] = np.inf
    return records


@dataclass(frozen=True)
class Records:
    """A chunk's border has a record for each cell of each face.

    If the flood keeps routes, a second file has one for each usable cell, in index order.
    """

    flood: ChunkedFlood
    versions: Versions

    def kinds(self, version: int) -> list[str]:
        """Return the kind of the border's file, and then of any other."""
        return [f"{self.flood.name}-{version}", *[f"legs-{version}"] * self.flood.keeps_routes]

    def face(self, chunk: Chunk, face: int) -> Array:
        return self.flood.scratch.load_face(self.kinds(self.versions[chunk])[0], chunk, face)

    def load(self, chunk: Chunk) -> list[Array]:
        return [self.flood.scratch.load(kind, chunk) for kind in self.kinds(self.versions[chunk])]

    def save_plain_border(self, chunk: Chunk) -> None:
        """Leave just the distances, as a flood by steps to neighbours does."""
        self.flood.scratch.save(self.flood.name, chunk, self.load(chunk)[0]["distance"])

    def near(self, chunks: set[Chunk]) -> "Records":
        """Return only what a worker needs, since there may be millions of chunks."""
        return Records(self.flood, {at: self.versions[at] for at in chunks if at in self.versions})
