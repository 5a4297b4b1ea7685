"""What a worker does with one chunk: make a Grid of it and its halo, and flood that."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from voxpath.chunked._scratch import Array, Scratch
from voxpath.chunked._tiling import Chunk, Contact
from voxpath.formats.field_store import FieldStore
from voxpath.grid import Grid, boxes
from voxpath.grid.boxes import Box, Cell
from voxpath.grid.moves import Moves
from voxpath.grid.partial_flood import PartialField, continue_flood
from voxpath.grid.radius import ALREADY_ERODED
from voxpath.grid.selection import Selection

Known = tuple[Sequence[int], Array]  # a corner in a chunk with its halo, and distances from there


@dataclass(frozen=True)
class ChunkedFlood:
    """One flood of the whole volume. Its borders are scratch files of the kind `name`."""

    name: str
    scratch: Scratch
    moves: Moves
    has_costs: bool
    unit: float  # distances are kept in multiples of this
    limit: float = math.inf
    is_ball: bool = False  # then a leg at any angle needs wide sight
    keeps_routes: bool = False
    has_seeds: bool = False  # sources that came from an image, and are scratch files now
    only_source: Cell = ()  # if there is just one
    # To ask only what is joined: another flood and its face, whose reached cells are the sources.
    joined_to: tuple[str, int] | None = None

    def face(self, chunk: Chunk, face: int, reached: set[Chunk]) -> Array:
        """Return a face of a border. `reached` have one: a missing file must not pass for none."""
        if chunk in reached:
            return self.scratch.load_face(self.name, chunk, face)
        return np.broadcast_to(np.inf, self.scratch.tiling.face_shapes(chunk)[face])


class ChunkGrid:
    """A chunk with its halo, which can be flooded again and again."""

    def __init__(self, flood: ChunkedFlood, chunk: Chunk, sources: Selection | None) -> None:
        """`sources` are the chunk's own, counted from its corner."""
        self._flood, self._chunk, self._sources = flood, chunk, sources
        self.contacts = list(flood.scratch.tiling.contacts(chunk, flood.moves))
        self._grid = _with_halo(flood, chunk, self.contacts)

    def search(
        self,
        halo: Sequence[Array | None],
        from_sources: bool = True,
        needs_predecessors: bool = False,
    ) -> PartialField:
        """Flood from the distances in the halo, which has a block or None for each contact."""
        flood, known = self._flood, self._known(halo, from_sources)
        return continue_flood(
            self._grid, known, flood.unit, flood.limit, flood.keeps_routes, needs_predecessors
        )

    def _known(self, halo: Sequence[Array | None], from_sources: bool) -> Iterator[Known]:
        if from_sources and self._sources is not None:
            own = own_sources(self._flood, self._chunk, self._sources)
            if own.any():
                box = boxes.spanning(*boxes.bounds_of(own))
                zeros = np.where(own[box], np.float32(0), np.float32(np.inf))
                yield [first + 1 for first in boxes.corner(box)], zeros
        for contact, theirs in zip(self.contacts, halo, strict=True):
            if theirs is not None:
                parts = zip(contact.ours, self._grid.shape, strict=True)
                yield [part.indices(side)[0] for part, side in parts], theirs


def write_chunk(
    flood: ChunkedFlood,
    chunk: Chunk,
    sources: Selection | None,
    reached: set[Chunk],
    store: FieldStore,
) -> None:
    """Search a chunk whose neighbours' borders are final, and store its part of the field."""
    scratch, extent = flood.scratch, flood.scratch.tiling.extent(chunk)
    if chunk in reached:
        grid = ChunkGrid(flood, chunk, sources)
        found = grid.search(
            [flood.face(at.chunk, at.face, reached)[at.theirs] for at in grid.contacts],
            needs_predecessors=True,
        )
        box = boxes.box_at([1] * len(extent), extent)
        distances, parent_moves = found.lengths(box, flood.unit), found.parent_moves(box)
        del grid, found
    else:
        distances, parent_moves = np.full(extent, np.inf, np.float32), np.zeros(extent, np.uint8)
    store_chunk(scratch, chunk, store, distances, parent_moves)


def store_chunk(
    scratch: Scratch,
    chunk: Chunk,
    store: FieldStore,
    distances: Array,
    parent_moves: Array,
    parents: Array | None = None,
) -> None:
    is_usable = scratch.load_mask("open", chunk)
    is_open = is_usable | scratch.load_mask("near", chunk) if store.radius else is_usable
    store.write(scratch.tiling.box(chunk), distances, parent_moves, is_open, is_usable, parents)
    store.flush_chunk(chunk)
    scratch.path("written", chunk).touch()


def read_face(flood: ChunkedFlood, chunk: Chunk, face: int) -> tuple[Chunk, Array]:
    return chunk, flood.scratch.load_face(flood.name, chunk, face)


def own_sources(flood: ChunkedFlood, chunk: Chunk, sources: Selection) -> Array:
    own = flood.scratch.load_mask("seeds", chunk) if flood.has_seeds else sources.as_mask()
    if flood.joined_to:
        name, face = flood.joined_to
        own[flood.scratch.tiling.faces[face]] &= flood.scratch.load_face(name, chunk, face) < np.inf
    return own


def _with_halo(flood: ChunkedFlood, chunk: Chunk, contacts: list[Contact]) -> Grid:
    scratch, extent, cost = flood.scratch, flood.scratch.tiling.extent(chunk), None
    parts = [Contact(chunk, 0, boxes.whole(extent), scratch.tiling.interior), *contacts]
    is_open = np.zeros(np.add(extent, 2), bool)
    for part in parts:
        is_open[part.ours] = scratch.load_mask("open", part.chunk, part.theirs)
    if flood.has_costs:
        cost = np.ones(is_open.shape, scratch.load("cost", chunk).dtype)
        for part in parts:
            cost[part.ours] = scratch.load("cost", part.chunk)[part.theirs]
    return Grid(is_open, **flood.moves.options, cost=cost)


def grid_in(flood: ChunkedFlood, box: Box) -> Grid:
    """Return a grid of the usable cells in any box of the volume."""
    scratch, tiling, cost = flood.scratch, flood.scratch.tiling, None
    is_open = np.empty(boxes.extent(box), bool)
    for chunk in tiling.chunks(box):
        shared = boxes.overlap(box, tiling.box(chunk))
        ours, theirs = (
            boxes.counted_from(boxes.corner(at), shared) for at in (box, tiling.box(chunk))
        )
        is_open[ours] = scratch.load_mask("open", chunk, theirs)
        if flood.has_costs:
            costs = scratch.load("cost", chunk)
            cost = np.empty(is_open.shape, costs.dtype) if cost is None else cost
            cost[ours] = costs[theirs]
    return Grid(is_open, **flood.moves.options, cost=cost, radius=ALREADY_ERODED * flood.is_ball)
