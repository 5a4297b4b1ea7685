"""One task of a flood: a worker searches a batch of chunks, and drafts their new borders.

No other task has those chunks meanwhile. Only the caller publishes the drafts, so a task that Dask
runs twice, or that dies midway, changes nothing.
"""

import math
import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from voxpath.chunked._flooding import ChunkedFlood, ChunkGrid
from voxpath.chunked._scratch import Array
from voxpath.chunked._tiling import Chunk
from voxpath.grid.partial_flood import PartialField
from voxpath.grid.selection import Selection

# Gains below this share are rounding, and not worth another search.
_ROUNDING = 1e-13
# Borders only ever fall, so a rise past this share is no rounding.
_RISE = 1e-10

# The chunks to search, each with its turn: about the least distance that it could gain.
Due = dict[Chunk, float]


@dataclass(frozen=True)
class Batch:
    flood: ChunkedFlood
    chunks: set[Chunk]  # those that it may search
    due: Due  # of those
    sources: dict[Chunk, Selection]  # for those that have any, counted from the chunk's corner
    reached: set[Chunk]  # which of the chunks and their neighbours have a border
    unchecked: set[Chunk]  # which of the chunks still have the border that a stopped run left
    seconds: float  # how long to go on from chunk to chunk; with 0, each is searched once


class Findings(NamedTuple):
    drafts: dict[Chunk, str | None]  # for each chunk that was searched; None if nothing changed
    due: Due
    searches: int


class LostBorderError(Exception):
    """A stopped run left a border that beats a new search, so one that led to it is lost."""


def search_batch(batch: Batch) -> Findings:
    """Search the due chunks, nearest first, and while there is time those that they make due."""
    due, deadline = dict(batch.due), time.monotonic() + batch.seconds
    borders: dict[Chunk, _Border] = {}
    searches = 0
    while True:
        has_time = time.monotonic() < deadline
        allowed = batch.chunks if has_time else batch.due.keys() - borders.keys()
        if not (ready := due.keys() & allowed):
            break
        _, chunk = min((due[chunk], chunk) for chunk in ready)
        del due[chunk]
        if chunk not in borders:
            borders[chunk] = _Border(batch, chunk)
        for neighbour, distance in borders[chunk].update(borders).items():
            due[neighbour] = min(distance, due.get(neighbour, math.inf))
        searches += 1
    return Findings({chunk: border.draft() for chunk, border in borders.items()}, due, searches)


class _Border:
    """A chunk's border, and what makes it quick to search the chunk again."""

    def __init__(self, batch: Batch, chunk: Chunk) -> None:
        flood, reached = batch.flood, batch.reached
        self._flood, self._chunk = flood, chunk
        self._grid = ChunkGrid(flood, chunk, batch.sources.get(chunk))
        self.faces = [flood.face(chunk, face, reached) for face in range(2 * len(chunk))]
        self._stored_halo = [
            flood.face(contact.chunk, contact.face, reached)[contact.theirs].copy()
            for contact in self._grid.contacts
        ]
        # The least distances in the halo that floods have gone on from, once there has been one.
        self._flooded: list[Array] = []
        self._is_new = chunk not in reached or chunk in batch.unchecked
        self._has_changed = False
        self._cells_joined = 0

    def update(self, others: "dict[Chunk, _Border]") -> Due:
        """Search the chunk. Return the neighbours to which it now has a shorter way."""
        contacts = self._grid.contacts
        halo = [
            others[at.chunk].faces[at.face][at.theirs] if at.chunk in others else stored
            for at, stored in zip(contacts, self._stored_halo, strict=True)
        ]
        # What is joined must be counted, which takes a flood from everywhere.
        if not self._flooded or self._flood.joined_to:
            found, self._flooded = self._grid.search(halo), list(halo)
        else:
            gains = list(map(_gains, halo, self._flooded))
            if all(gain is None for gain in gains):
                return {}
            found = self._grid.search(gains, from_sources=False)
        has_changed = self._take_faces(found)
        self._has_changed |= has_changed
        due = {}
        for index, (contact, theirs) in enumerate(zip(contacts, halo, strict=True)):
            ours = self._published(found, found.beyond_base[contact.ours])
            self._flooded[index] = np.minimum(self._flooded[index], ours)
            # Waking neighbours only after a change is what makes the whole flood end.
            if has_changed and (least := _least_gain(ours, theirs, found)) < math.inf:
                due[contact.chunk] = least
        return due

    def draft(self) -> str | None:
        flood = self._flood
        if flood.joined_to:
            flood.scratch.save(f"{flood.name}-count", self._chunk, np.array([self._cells_joined]))
        if not self._has_changed:
            return None
        return flood.scratch.draft(np.concatenate([face.ravel() for face in self.faces]))

    def _take_faces(self, found: PartialField) -> bool:
        """Bring the border up to date, and tell whether it is news to the neighbours."""
        tiling = self._flood.scratch.tiling
        inside = found.beyond_base[tiling.interior]
        has_changed = self._is_new
        for index, (box, before) in enumerate(zip(tiling.faces, self.faces, strict=True)):
            after = self._published(found, inside[box])
            if self._is_new:
                if (after > before * (1 + _RISE)).any():
                    raise LostBorderError
                self.faces[index] = after
            elif (after < before).any():
                self.faces[index], has_changed = np.minimum(before, after), True
        if self._flood.joined_to:
            self._cells_joined = int(np.count_nonzero(inside < np.inf))
        self._is_new = False
        return has_changed

    def _published(self, found: PartialField, beyond_base: Array) -> Array:
        if self._flood.joined_to:
            return np.where(beyond_base < np.inf, 0.0, np.inf)
        return found.distances(beyond_base)


def _gains(distances: Array, before: Array) -> Array | None:
    """Return the distances that have fallen, with inf for the rest, or None if none has."""
    has_fallen = distances < before
    return np.where(has_fallen, distances, np.inf) if has_fallen.any() else None


def _least_gain(ours: Array, theirs: Array, found: PartialField) -> float:
    """Return the least of our distances that beats a neighbour's own, or inf."""
    if not (is_less := ours < theirs).any():
        return math.inf
    ours, theirs = ours[is_less], theirs[is_less]
    # Overlooking a whole step would let two chunks each name the other as the way back.
    overlooked = np.minimum(ours * _ROUNDING, found.shortest_step / 2)
    return float(ours[ours + overlooked < theirs].min(initial=math.inf))
