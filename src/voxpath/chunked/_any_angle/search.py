"""What a worker does with one chunk of an any-angle flood: go on from its neighbours' borders.

A border gives each cell's parent too, so a leg can cross it. The chunk is therefore read with the
cells around it, as far as those parents. Only its own cells are searched.
"""

from typing import NamedTuple

import numpy as np

from voxpath.chunked._any_angle.records import Records, unreached
from voxpath.chunked._batches import Due
from voxpath.chunked._flooding import ChunkedFlood, grid_in, own_sources
from voxpath.chunked._scratch import Array
from voxpath.chunked._tiling import Chunk, Tiling
from voxpath.grid import boxes, wrapping
from voxpath.grid.boxes import Box
from voxpath.grid.partial_flood import Settled, continue_any_angle
from voxpath.grid.selection import Selection

# A leg from more than this many cells outside a chunk bends at its border. That adds up to about an
# eighth of a cell's longest side, which is 0.4% of this many such sides.
_MARGIN = 32
# With uneven spacing, a route of that length may have more cells. Its leg may lie this far outside.
_WIDEST_MARGIN = 128
# A leg from a cell's parent may beat a step from that cell by about this share of the step.
_STEP_SAVED = 0.2


class Outcome(NamedTuple):
    has_changed: bool
    due: Due
    width: float  # about what it costs to cross the chunk


class _Halo(NamedTuple):
    """The usable cells that touch a chunk. Those across joined faces lie outside the volume."""

    cells: Array
    records: Array


def search_chunk(known: Records, chunk: Chunk, sources: Selection | None, version: int) -> Outcome:
    """Search a chunk. If that shortens a route, write its records again as this version."""
    flood, scratch, tiling = known.flood, known.flood.scratch, known.flood.scratch.tiling
    box, halo = tiling.box(chunk), _halo(known, chunk)
    sides = np.multiply(flood.moves.spacing, _typical_cost(flood, chunk) / flood.unit)
    only_source = _only_source_near(flood, chunk)
    window, settled = _settled_around(tiling, box, halo, only_source, _MARGIN * sides.max())
    grid = grid_in(flood, window)
    inner = boxes.counted_from(boxes.corner(window), box)
    own = None if sources is None else own_sources(flood, chunk, sources)
    distances, parents, least_cost = continue_any_angle(grid, inner, own, settled, flood.unit)
    del grid

    def records_at(cells: Array) -> Array:
        found, inside = unreached(len(cells), tiling.axes), tuple(cells.T)
        lengths = distances[inner][inside]
        is_reached = (lengths < np.inf) & (lengths <= flood.limit / flood.unit)
        ends = np.where(is_reached[:, None], parents[inside], placed := cells + boxes.corner(inner))
        found["distance"] = np.where(is_reached, lengths, np.inf)
        found["before"], found["leg"] = distances[tuple(ends.T)], placed - ends
        return found

    border_cells = _border_cells(tiling, chunk)
    latest = [records_at(border_cells)]
    if flood.keeps_routes:
        latest.append(records_at(np.argwhere(scratch.load_mask("open", chunk))))
    gains = [records["distance"] < np.inf for records in latest]
    if chunk in known.versions:
        # Distances never rise, and in a tie the older leg stays. So no legs lead round in a circle.
        for records, older, has_gained in zip(latest, known.load(chunk), gains, strict=True):
            np.less(records["distance"], older["distance"], out=has_gained)
            np.copyto(records, older, where=~has_gained)
    if has_changed := any(has_gained.any() for has_gained in gains):
        for kind, records in zip(known.kinds(version), latest, strict=True):
            scratch.save(kind, chunk, records)
    gained = border_cells[gains[0]] + boxes.corner(box), latest[0]["distance"][gains[0]]
    width = float(tiling.side * sides.min())
    return Outcome(has_changed, _helped(flood, box, halo, *gained, least_cost), width)


def _halo(known: Records, chunk: Chunk) -> _Halo:
    scratch, tiling = known.flood.scratch, known.flood.scratch.tiling
    cells, records = [np.empty((0, tiling.axes), int)], [unreached(0, tiling.axes)]
    for other, face, theirs, ours in tiling.contacts(chunk, known.flood.moves):
        is_usable = scratch.load_mask("open", other, theirs)
        spans = zip(tiling.box(chunk), ours, strict=True)
        corner = [range(whole.start - 1, whole.stop + 1)[part].start for whole, part in spans]
        cells.append(np.argwhere(is_usable) + corner)
        if other in known.versions:
            records.append(known.face(other, face)[theirs][is_usable])
        else:
            records.append(unreached(len(cells[-1]), tiling.axes))
    return _Halo(np.concatenate(cells), np.concatenate(records))


def _widened(tiling: Tiling, box: Box, margin: int) -> Box:
    # Around tiny chunks, a whole margin would be thousands of files.
    cells = min(margin, (2 if margin <= _MARGIN else 8) * tiling.side)
    return wrapping.widened(box, [cells] * tiling.axes, tiling.shape, tiling.wrap)


def _only_source_near(flood: ChunkedFlood, chunk: Chunk) -> Array:
    """Return a list of the flood's only source, if it has but one and that is in the margin."""
    tiling = flood.scratch.tiling
    cells = np.array(flood.only_source, int).reshape(-1, tiling.axes)
    middle = np.add(boxes.corner(tiling.box(chunk)), np.floor_divide(tiling.extent(chunk), 2))
    cells = middle + wrapping.shorter_offsets(cells - middle, tiling.shape, tiling.wrap)
    return np.asarray(cells[boxes.holds(_widened(tiling, tiling.box(chunk), _MARGIN), cells)])


def _settled_around(
    tiling: Tiling, box: Box, halo: _Halo, only_source: Array, short: float
) -> tuple[Box, Settled]:
    """Return a box that holds the halo and its nearer parents, and those, counted from its corner.

    Routes of up to the distance `short` get the widest margin.
    """
    parents, distances = halo.cells - halo.records["leg"], halo.records["distance"]
    is_kept = boxes.holds(_widened(tiling, box, _MARGIN), parents)
    is_kept |= boxes.holds(_widened(tiling, box, _WIDEST_MARGIN), parents) & (distances <= short)
    is_kept &= ~boxes.holds(box, parents)
    parents = np.where(is_kept[:, None], parents, halo.cells)
    window = _widened(tiling, box, 1)
    ends = np.vstack(
        [parents, only_source, boxes.corner(window), [part.stop - 1 for part in window]]
    )
    window = boxes.spanning(ends.min(axis=0).tolist(), ends.max(axis=0).tolist())
    corner: Array = np.array(boxes.corner(window))
    before = np.where(is_kept & (distances < np.inf), halo.records["before"], distances)
    return window, Settled(
        halo.cells - corner, distances, parents - corner, before, only_source - corner
    )


def _border_cells(tiling: Tiling, chunk: Chunk) -> Array:
    """List the cells of each face in turn, counted from the chunk's corner."""
    indices = [np.arange(side) for side in tiling.extent(chunk)]
    cells = []
    for face in tiling.faces:
        spans = (along[part] for along, part in zip(indices, face, strict=True))
        cells.append(np.stack(np.meshgrid(*spans, indexing="ij"), -1).reshape(-1, tiling.axes))
    return np.concatenate(cells)


def _typical_cost(flood: ChunkedFlood, chunk: Chunk) -> float:
    if not flood.has_costs:
        return 1.0
    costs = flood.scratch.load("cost", chunk)[flood.scratch.load_mask("open", chunk)]
    return float(np.median(costs[:: len(costs) // 1000 + 1])) if len(costs) else 0.0


def _helped(
    flood: ChunkedFlood, box: Box, halo: _Halo, cells: Array, distances: Array, least_cost: float
) -> Due:
    """Return the neighbours that may gain from these new distances, each with the least of them."""
    tiling, moves = flood.scratch.tiling, flood.moves
    corner, shape = np.subtract(boxes.corner(box), 1), np.add(boxes.extent(box), 2)
    strides = np.cumprod([1, *shape[:0:-1]])[::-1]
    theirs, ours = np.zeros(shape.prod()), np.full(shape.prod(), np.inf)
    places, starts = (halo.cells - corner) @ strides, (cells - corner) @ strides
    theirs[places] = halo.records["distance"]
    for chunk, among in tiling.grouped(halo.cells) if flood.only_source else ():
        # There a cell may have come straight from the source, and not yet have passed that on.
        if len(_only_source_near(flood, chunk)):
            theirs[places[among]] = np.inf
    steps = moves.metric.lengths(moves.deltas) * ((1 - _STEP_SAVED) * least_cost / flood.unit)
    for offset, step in zip(moves.deltas @ strides, steps, strict=True):
        helps = distances + step < theirs[starts + offset]
        np.minimum.at(ours, starts[helps] + offset, distances[helps])
    is_helped = ours[places] < np.inf
    helped, offered = halo.cells[is_helped], ours[places[is_helped]]
    return {chunk: float(offered[among].min()) for chunk, among in tiling.grouped(helped)}
