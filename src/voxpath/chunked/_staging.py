"""One pass over the input: check it, fingerprint it, and cut it into chunks."""

import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from voxpath import formats
from voxpath.chunked._cluster import Client, Task, run_all
from voxpath.chunked._scratch import Array, Scratch
from voxpath.chunked._tiling import Tiling
from voxpath.formats import OpenRule, Volume
from voxpath.formats.faults import FileError
from voxpath.formats.openness import Open, no_match
from voxpath.formats.volume import FilePath, LazyValues, Values
from voxpath.grid import boxes, checks, selection
from voxpath.grid.boxes import Box
from voxpath.grid.moves import Moves
from voxpath.grid.selection import Selection

DEFAULT_CHUNK = 128
_LARGEST_CHUNK = 1024
_MOST_CHUNKS = 4_000_000
# Files that lie row by row are read quickest in bars of several chunks side by side.
_BAR_CELLS = 1 << 24


@dataclass(frozen=True)
class Input:
    volume: Volume
    rule: OpenRule | None
    costs: Volume | None
    moves: Moves
    tiling: Tiling


def checked_input(
    volume: Volume,
    open: Open,
    moves: Moves,
    cost: FilePath | None,
    chunk: int,
) -> Input:
    if not isinstance(chunk, int | np.integer) or not 1 <= chunk <= _LARGEST_CHUNK:
        raise ValueError(f"a chunk's side must be from 1 to {_LARGEST_CHUNK}, not {chunk!r}")
    checks.check_step_range(moves)
    tiling = Tiling(volume.shape, int(chunk))
    if math.prod(tiling.counts) > _MOST_CHUNKS:
        raise FileError(
            f"{volume.source}: past the limit of {_MOST_CHUNKS:,} chunks; raise --chunk"
        )
    costs = None if cost is None else formats.cost_volume(cost, volume.shape)
    return Input(volume, formats.open_rule(volume, open), costs, moves, tiling)


class Survey(NamedTuple):
    fingerprint: int  # of the open cells and their costs
    open_cells: int


def stage(client: Client, given: Input, sources: Selection, scratch: Scratch | None) -> Survey:
    """Survey the input, and copy it to `scratch` if there is one."""
    tiling = given.tiling
    is_lazy = isinstance(given.volume.values, LazyValues)
    width = tiling.side * max(is_lazy * _BAR_CELLS // tiling.side**3, 1)
    total = math.prod(tiling.counts[:2]) * -(-tiling.shape[2] // width)

    def tasks() -> Iterator[Task]:
        for bar in boxes.tiles(tiling.shape, [tiling.side, tiling.side, width]):
            values = _Part(given.volume.values, bar)
            costs = _Part(given.costs.values, bar) if given.costs else None
            listed = sources.within(bar).listed
            yield _survey_bar, tiling, given.moves, given.rule, values, costs, listed, scratch

    fingerprint = open_cells = 0
    try:
        for survey in run_all(client, tasks(), "Reading", total):
            fingerprint ^= survey.fingerprint
            open_cells += survey.open_cells
    except _Unusable as error:
        raise FileError(f"{given.volume.source}: {error}") from None
    if given.rule and not open_cells:
        raise no_match(given.volume, given.rule)
    return Survey(fingerprint, open_cells)


class _Unusable(ValueError):
    """A source or a cost that `Grid` would refuse."""


class _Part:
    """A box of an array, for a worker: read there if it is on disk, or else sent along."""

    def __init__(self, values: Values, box: Box) -> None:
        self.box = box
        self.values = values if isinstance(values, LazyValues) else values[box]

    def read(self) -> Any:
        return self.values[self.box] if isinstance(self.values, LazyValues) else self.values


def _survey_bar(
    tiling: Tiling,
    moves: Moves,
    rule: OpenRule | None,
    values: _Part,
    costs: _Part | None,
    listed: Array,
    scratch: Scratch | None,
) -> Survey:
    is_open = rule(values.read()) if rule else values.read()
    bar_cost = costs.read() if costs else None
    first, fingerprint = boxes.corner(values.box), 0
    try:
        selection.refuse(listed + first, ~is_open[tuple(listed.T)], "source", "is in rock")
        if bar_cost is not None and is_open.any():
            checks.check_step_range(moves, *checks.cost_range(bar_cost, is_open, values.box))
    except ValueError as error:
        raise _Unusable(error) from None
    for chunk in tiling.chunks(values.box):
        columns = tiling.box(chunk)[2]
        box = (..., slice(columns.start - first[2], columns.stop - first[2]))
        digest = hashlib.sha256(repr(chunk).encode() + np.packbits(is_open[box]).tobytes())
        if scratch:
            scratch.save_open(chunk, is_open[box])
        if bar_cost is not None:
            digest.update(bar_cost[box][is_open[box]].astype("<f8").tobytes())
            if scratch:
                scratch.save("cost", chunk, bar_cost[box])
        fingerprint ^= int.from_bytes(digest.digest())
    return Survey(fingerprint, int(np.count_nonzero(is_open)))
