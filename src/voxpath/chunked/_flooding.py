"""What a worker does with one chunk: make a Grid of it and its halo, and flood that."""

import hashlib
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from voxpath.chunked._scratch import Array, Scratch
from voxpath.chunked._tiling import Chunk, Contact
from voxpath.formats.field_store import FieldStore
from voxpath.grid import Grid, boxes, checks
from voxpath.grid.internal import PartialField, continue_flood
from voxpath.grid.moves import Moves
from voxpath.grid.selection import Selection

# Gains below this share are rounding, and not worth another search.
_ROUNDING = 1e-13
# Borders only ever fall, so a rise past this share is no rounding.
_RISE = 1e-10

Halo = list[tuple[Contact, Array]]  # the neighbours' distances, in the cells around a chunk


@dataclass(frozen=True)
class ChunkedFlood:
    """One flood of the whole volume. Its borders are scratch files of the kind `name`."""

    name: str
    scratch: Scratch
    moves: Moves
    has_costs: bool
    unit: float  # distances are kept in multiples of this
    limit: float = math.inf
    keeps_routes: bool = False
    has_seeds: bool = False  # sources that came from an image, and are scratch files now
    # To ask only what is joined: another flood and its face, whose reached cells are the sources.
    joined_to: tuple[str, int] | None = None

    def task_for(self, chunk: Chunk, sources: Selection, reached: set[Chunk]) -> "ChunkTask":
        near = itertools.product(*((at - 1, at, at + 1) for at in chunk))
        own = sources.within(self.scratch.tiling.box(chunk))
        return ChunkTask(self, chunk, own, reached.intersection(near))


@dataclass(frozen=True)
class ChunkTask:
    flood: ChunkedFlood
    chunk: Chunk
    sources: Selection  # the chunk's own, counted from its corner
    # Which of it and its neighbours have a border. A missing file must never pass for "none".
    reached: set[Chunk]


class Outcome(NamedTuple):
    border_digest: bytes
    improvable: dict[Chunk, float]  # neighbours, with the least distance that each could gain


def update_border(task: ChunkTask, is_resumed: bool) -> Outcome | None:
    """Search a chunk and publish its border. Doing so twice does no harm.

    Return None if the border that a stopped run left is better, since one that led to it is lost.
    """
    flood, chunk, tiling = task.flood, task.chunk, task.flood.scratch.tiling
    found, halo = _search(task)

    def published(beyond_base: Array) -> Array:
        if flood.joined_to:
            return np.where(beyond_base < np.inf, 0.0, np.inf)
        return found.distances(beyond_base)

    inside = found.beyond_base[tiling.interior]
    border = published(np.concatenate([inside[face].ravel() for face in tiling.faces]))
    if is_resumed:
        faces = range(len(tiling.faces))
        before = [flood.scratch.load_face(flood.name, chunk, face).ravel() for face in faces]
        if (border > np.concatenate(before) * (1 + _RISE)).any():
            return None
    flood.scratch.save(flood.name, chunk, border)
    improvable = {}
    for contact, theirs in halo:
        ours = published(found.beyond_base[contact.ours])
        # Overlooking a whole step would let two chunks each name the other as the way back.
        overlooked = np.minimum(ours * _ROUNDING, found.shortest_step / 2)
        if (better := ours + overlooked < theirs).any():
            improvable[contact.chunk] = float(ours[better].min())
    if flood.joined_to:
        reached = np.count_nonzero(inside < np.inf)
        flood.scratch.save(f"{flood.name}-count", chunk, np.array([reached]))
    return Outcome(hashlib.sha256(border.data).digest(), improvable)


def write_chunk(task: ChunkTask, store: Path, has_radius: bool) -> None:
    """Search a chunk whose neighbours' borders are final, and store its part of the field."""
    flood, chunk = task.flood, task.chunk
    scratch, extent = flood.scratch, flood.scratch.tiling.extent(chunk)
    distances, marks = np.full(extent, np.inf, np.float32), np.zeros(extent, np.uint8)
    if chunk in task.reached:
        found, _ = _search(task)
        inside = found.beyond_base[scratch.tiling.interior]
        for box in boxes.blocks(extent, 1 << 17):
            lengths = found.distances(inside[box]) * flood.unit
            distances[box] = checks.as_float32(lengths)
        marks = found.marks(boxes.box_at([1] * len(extent), extent))
    is_usable = scratch.load_mask("open", chunk)
    is_open = is_usable | scratch.load_mask("near", chunk) if has_radius else is_usable
    FieldStore(store).write(scratch.tiling.box(chunk), distances, marks, is_open, is_usable)
    scratch.path("written", chunk).touch()


def read_face(flood: ChunkedFlood, chunk: Chunk, face: int) -> tuple[Chunk, Array]:
    return chunk, flood.scratch.load_face(flood.name, chunk, face)


def _search(task: ChunkTask) -> tuple[PartialField, Halo]:
    """Flood a chunk and its halo."""
    flood, chunk, sources = task.flood, task.chunk, task.sources
    contacts = list(flood.scratch.tiling.contacts(chunk, flood.moves))

    def face_of(contact: Contact) -> Array:
        if contact.chunk in task.reached:
            return flood.scratch.load_face(flood.name, contact.chunk, contact.face)
        return flood.scratch.unreached_face(contact.chunk, contact.face)

    halo = [(contact, face_of(contact)[contact.theirs]) for contact in contacts]
    grid = _with_halo(flood, chunk, contacts)

    def known() -> Iterator[tuple[Sequence[int], Array]]:
        if flood.has_seeds or not sources.is_empty:
            own = _own_sources(flood, chunk, sources)
            yield [1] * own.ndim, np.where(own, np.float32(0), np.float32(np.inf))
        for contact, theirs in halo:
            parts = zip(contact.ours, grid.shape, strict=True)
            yield [part.indices(side)[0] for part, side in parts], theirs

    return continue_flood(grid, known(), flood.unit, flood.limit, flood.keeps_routes), halo


def _own_sources(flood: ChunkedFlood, chunk: Chunk, sources: Selection) -> Array:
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
    return Grid(is_open, **asdict(flood.moves), cost=cost)
