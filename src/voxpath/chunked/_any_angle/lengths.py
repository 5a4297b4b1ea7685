"""Adding up the legs of a settled flood, and storing them as a field.

A cell's record may rest on a distance of its parent that has fallen since, by too little to be
worth a search. So its route is measured afresh: within each chunk, and then from chunk to chunk.
An *entry* is a cell that is the parent of one in another chunk.
"""

import heapq
from collections import defaultdict

import numpy as np

from voxpath import _progress
from voxpath.chunked._any_angle.records import Records
from voxpath.chunked._cluster import Client, run_all
from voxpath.chunked._flooding import store_chunk
from voxpath.chunked._scratch import Array, Scratch
from voxpath.chunked._tiling import Chunk
from voxpath.formats.faults import DAMAGED, Fault
from voxpath.formats.field_store import LONG_STEP, SOURCE, FieldStore
from voxpath.grid import boxes, checks

_NO_ENTRY = -1
# Cells are flat indices in the volume. `entry` is where the route to `cell` came from as it last
# entered the chunk, and `length` what it has run since. Once that is added, there is no entry.
_LINK = np.dtype([("cell", "<i8"), ("entry", "<i8"), ("length", "<f8")])


def measure_entries(client: Client, records: Records) -> None:
    """Leave the length of each entry's route in a working file of its chunk."""
    chunks = records.versions
    listing = ((_list_entries, records.near({chunk}), chunk) for chunk in chunks)
    dependants: defaultdict[Chunk, set[Chunk]] = defaultdict(set)
    for chunk, owners in run_all(client, listing, "Measuring", len(chunks)):
        for owner in owners:
            dependants[owner].add(chunk)
    linking = ((_link, records.near({at}), at, others) for at, others in dependants.items())
    for _ in run_all(client, linking, "Measuring", len(dependants)):
        pass
    _complete_links(records, dependants)


def _complete_links(records: Records, dependants: dict[Chunk, set[Chunk]]) -> None:
    """Pass lengths from chunk to chunk. The files are small, so tasks would only slow this."""
    scratch, chunks = records.flood.scratch, records.versions
    left = {at for at in dependants if (scratch.load("links", at)["entry"] != _NO_ENTRY).any()}
    due, nearest = set(left), sorted((chunks[chunk], chunk) for chunk in left)
    while nearest:
        _progress.report("Measuring", len(dependants) - len(left), len(dependants))
        _, chunk = heapq.heappop(nearest)
        due.remove(chunk)
        if (unknown := _add_known_entries(scratch, chunk)) is not None:
            if not unknown:
                left.remove(chunk)
            for other in (dependants[chunk] & left) - due:
                due.add(other)
                heapq.heappush(nearest, (chunks[other], other))
    if left:
        raise Fault(DAMAGED)


def write_chunk(records: Records, chunk: Chunk, store: FieldStore) -> None:
    """Store a chunk's part of the field, once the entries are measured."""
    flood, tiling = records.flood, records.flood.scratch.tiling
    extent = tiling.extent(chunk)
    distances, codes = np.full(extent, np.inf, np.float32), np.zeros(extent, np.uint8)
    parents = np.full((*extent, tiling.axes), -1, np.int32)
    if chunk in records.versions:
        legs = _Legs(records, chunk)
        entries, lengths = legs.back_to_entries()
        has_entry = entries != _NO_ENTRY
        distinct, among = np.unique(entries[has_entry], return_inverse=True)
        lengths[has_entry] += _links_of(flood.scratch, distinct)["length"][among]
        distances[legs.is_reached] = checks.as_float32(lengths * flood.unit)
        codes[legs.is_reached] = np.where(legs.is_source, SOURCE, LONG_STEP)
        parents[legs.is_reached] = legs.parents
    store_chunk(flood.scratch, chunk, store, distances, codes, parents)


class _Legs:
    """The last leg of the route to each reached cell of a chunk, in index order."""

    def __init__(self, records: Records, chunk: Chunk) -> None:
        scratch, (_, usable) = records.flood.scratch, records.load(chunk)
        self._shape, self._box = scratch.tiling.shape, scratch.tiling.box(chunk)
        self.is_reached = np.zeros(boxes.extent(self._box), bool)
        self.is_reached[scratch.load_mask("open", chunk)] = usable["distance"] < np.inf
        found = usable[usable["distance"] < np.inf]
        self.parents = np.argwhere(self.is_reached) + boxes.corner(self._box) - found["leg"]
        self.is_source = ~found["leg"].any(axis=1)
        self.is_entered = ~boxes.holds(self._box, self.parents)
        self._lengths = found["distance"] - found["before"]

    def entries(self) -> Array:
        """Return the parents that lie in other chunks."""
        cells = tuple(self.parents[self.is_entered].T)
        return np.asarray(np.ravel_multi_index(cells, self._shape))

    def places_of(self, cells: Array) -> Array:
        """Return where some cells of the chunk come among those that were reached."""
        places = np.cumsum(self.is_reached, dtype=np.int32).reshape(self.is_reached.shape)
        return np.asarray(places[tuple((cells - boxes.corner(self._box)).T)] - 1)

    def back_to_entries(self) -> tuple[Array, Array]:
        """Return each route's last entry, and its length from there, by pointer jumping."""
        entries, lengths = np.full(len(self.parents), _NO_ENTRY), self._lengths.copy()
        entries[self.is_entered] = self.entries()
        back = np.full(len(self.parents), -1)  # the cell that `lengths` count from, if it is ours
        going = np.flatnonzero(~(self.is_entered | self.is_source))
        back[going] = self.places_of(self.parents[going])
        for _ in range(len(back).bit_length() + 1):
            earlier = back[going]
            lengths[going] += lengths[earlier]
            entries[going], back[going] = entries[earlier], back[earlier]
            going = going[back[going] >= 0]
        return entries, lengths


def _list_entries(records: Records, chunk: Chunk) -> tuple[Chunk, list[Chunk]]:
    """Save the entries that a chunk's routes come from, and return the chunks that hold them."""
    scratch, entries = records.flood.scratch, np.unique(_Legs(records, chunk).entries())
    scratch.save("entries", chunk, entries)
    return chunk, [owner for owner, _ in scratch.tiling.grouped(_cells(scratch, entries))]


def _link(records: Records, chunk: Chunk, dependants: set[Chunk]) -> None:
    """Save the links of the entries that lie in a chunk."""
    scratch, legs = records.flood.scratch, _Legs(records, chunk)
    named = np.unique(np.concatenate([scratch.load("entries", other) for other in dependants]))
    ours = named[boxes.holds(scratch.tiling.box(chunk), _cells(scratch, named))]
    places, links = legs.places_of(_cells(scratch, ours)), np.empty(len(ours), _LINK)
    entries, lengths = legs.back_to_entries()
    links["cell"], links["entry"], links["length"] = ours, entries[places], lengths[places]
    scratch.save("links", chunk, links)


def _add_known_entries(scratch: Scratch, chunk: Chunk) -> int | None:
    """Complete the links whose entries are complete. If there were any, count those left."""
    links = scratch.load("links", chunk).copy()
    unknown = np.flatnonzero(links["entry"] != _NO_ENTRY)
    earlier = _links_of(scratch, links["entry"][unknown])
    if not (is_known := earlier["entry"] == _NO_ENTRY).any():
        return None
    links["length"][unknown[is_known]] += earlier["length"][is_known]
    links["entry"][unknown[is_known]] = _NO_ENTRY
    scratch.save("links", chunk, links)
    return int(np.count_nonzero(~is_known))


def _links_of(scratch: Scratch, entries: Array) -> Array:
    found = np.empty(len(entries), _LINK)
    for owner, among in scratch.tiling.grouped(_cells(scratch, entries)):
        links = scratch.load("links", owner)
        found[among] = links[np.searchsorted(links["cell"], entries[among])]
    return found


def _cells(scratch: Scratch, flat: Array) -> Array:
    return np.stack(np.unravel_index(flat, scratch.tiling.shape), axis=-1)
