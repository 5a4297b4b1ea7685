"""A flood of one part of a larger volume, which goes on from distances that are known already."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxpath import _core
from voxpath.grid import _blocks, boxes, checks
from voxpath.grid._grid import Grid
from voxpath.grid.boxes import Box

_LAST_EXACT_FLOAT32 = 2**24  # of the whole numbers
_CACHED_CELLS = 1 << 15  # a block of float64 that stays in the cache


@dataclass(frozen=True)
class PartialField:
    """Distances are in multiples of the flood's unit, and as exact as float64."""

    beyond_base: NDArray[Any]  # each cell's distance, less `base`
    base: float  # the least initial distance, taken off so that float32 stays exact
    shortest_step: float
    _predecessors: _core.PredecessorMap | None

    def distances(self, beyond_base: NDArray[Any]) -> NDArray[np.float64]:
        """Turn any part of `beyond_base` into distances."""
        return np.asarray(np.add(beyond_base, self.base, dtype=np.float64))

    def lengths(self, box: Box, unit: float) -> NDArray[np.float32]:
        """Return the distances in a box as a field holds them: times the unit, and in float32."""
        part = self.beyond_base[box]
        if part.dtype == np.float32 and unit == 1 and self.base <= _LAST_EXACT_FLOAT32:
            return np.asarray(part + np.float32(self.base))  # rounded once, as it is below
        lengths = np.empty(part.shape, np.float32)
        for block in boxes.blocks(part.shape, _CACHED_CELLS):
            distances = self.distances(part[block])
            distances *= unit
            lengths[block] = checks.as_float32(distances)
        return lengths

    def parent_moves(self, box: Box) -> NDArray[np.uint8]:
        assert self._predecessors, "the flood was not asked for them"
        return _blocks.read_parent_moves(self._predecessors, box)


def continue_flood(
    grid: Grid,
    known: Iterable[tuple[Sequence[int], NDArray[Any]]],
    unit: float,
    limit: float,
    keeps_routes: bool,
    needs_predecessors: bool,
) -> PartialField:
    """Flood on from distances that are known already, given as blocks with their corners.

    Where steps are equal, `unit` must be their length. With `keeps_routes`, distances rise along
    every step, so that the routes of neighbouring parts cannot lead round in a circle.
    """
    engine, nodes, distances = grid._engine, [np.empty(0, np.uint32)], [np.empty(0)]
    for corner, block in known:
        box = boxes.box_at(corner, block.shape)
        is_source = (block < np.inf) & engine.layers.usable_cells(box)
        nodes.append(engine.layers.nodes_in(box, is_source))
        distances.append(block[is_source])
    initial_distances = np.concatenate(distances)
    # Breadth-first search counts in float32, which is exact only for small numbers.
    is_breadth_first = engine.has_equal_steps and len(initial_distances)
    base = float(initial_distances.min()) if is_breadth_first else 0.0
    flood = engine.exact_flood(
        np.concatenate(nodes),
        initial_distances=initial_distances - base,
        unit=unit,
        limit=limit - base * unit,
        always_rises=keeps_routes,
        needs_predecessors=needs_predecessors,
    )
    return PartialField(flood.distances, base, engine.shortest_step / unit, flood.predecessors)


class Settled(NamedTuple):
    """The cells that shut one part off from the rest, and what other floods have found for them."""

    cells: NDArray[np.int64]
    distances: NDArray[np.float64]  # inf where they were not reached
    parents: NDArray[np.int64]  # none lies in the part; a cell may be its own
    parent_distances: NDArray[np.float64]
    only_source: NDArray[np.int64]  # a list of it, if the whole flood has one and it is in the grid


def continue_any_angle(
    grid: Grid, part: Box, sources: NDArray[np.bool_] | None, settled: Settled, unit: float
) -> tuple[NDArray[np.float64], NDArray[np.int32], float]:
    """Flood a part of an any-angle grid, from a mask of its sources and from the cells around it.

    Return the grid's distances in units, the parents of the part's cells, and the least cost.
    """
    engine = grid._engine
    cells, parents = (engine.nodes(at, "cell") for at in (settled.cells, settled.parents))
    own = cells[:0] if sources is None else engine.layers.nodes_in(part, sources)
    only_source = engine.nodes(settled.only_source, "source")
    # Of a cell that is listed twice, the last distance counts, and that must be the least.
    falling = np.argsort(settled.parent_distances)[::-1]
    rows = [
        (parents[falling], settled.parent_distances[falling], np.zeros_like(parents)),
        (cells, settled.distances, parents * (settled.distances < np.inf)),
    ]
    # The core joins a lone source straight to all that it sees, even from outside the part. That
    # is wrong for one of many, so such a source is given as settled.
    if len(only_source) and not len(own):
        own = only_source
        rows.insert(0, (own, np.zeros(1), np.zeros_like(own)))
    elif len(own) == 1 and not len(only_source):
        rows.append((own, np.zeros(1), own))
        own = own[:0]
    lists = tuple(map(np.concatenate, zip(*rows, strict=True)))
    flood = engine.exact_flood(own, unit=unit, settled=lists)
    assert flood.predecessors
    found = _blocks.read_parents(flood.predecessors, part)
    return flood.distances, found, engine.terrain.least_cost
