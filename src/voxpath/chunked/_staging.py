"""One pass over the input: check it, fingerprint it, and cut it into chunks."""

import hashlib
import math
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from voxpath import formats
from voxpath._messages import option
from voxpath.chunked._cluster import Client, Task, run_all
from voxpath.chunked._scratch import Array, Scratch
from voxpath.chunked._tiling import Tiling
from voxpath.chunked._unpacking import is_worth_unpacking, unpacked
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
    if moves.is_any_angle:
        raise ValueError(
            f"chunked work cannot take {option('neighbours', 'any', repr('any'))}, since a step "
            "may then cross many chunks; use 26, or work in memory"
        )
    checks.check_step_range(moves)
    tiling = Tiling(volume.shape, int(chunk))
    if math.prod(tiling.counts) > _MOST_CHUNKS:
        raise FileError(
            f"{volume.source}: past the limit of {_MOST_CHUNKS:,} chunks; raise {option('chunk')}"
        )
    costs = None if cost is None else formats.cost_volume(cost, volume)
    return Input(volume, formats.open_rule(volume, open), costs, moves, tiling)


class Survey(NamedTuple):
    fingerprint: int  # of the open cells and their costs
    open_cells: int


def stage(client: Client, given: Input, sources: Selection, scratch: Scratch) -> Survey:
    """Survey the input, and copy it to `scratch`."""
    return _read_through(client, given, sources, scratch.folder, scratch)


def survey(client: Client, given: Input, sources: Selection, spare_folder: Path) -> Survey:
    """Survey the input, leaving nothing behind."""
    return _read_through(client, given, sources, spare_folder, None)


def is_staged(given: Input, scratch: Scratch) -> bool:
    kinds, count = ("open", "cost") if given.costs else ("open",), math.prod(given.tiling.counts)
    return all(len(scratch.whole_chunks_with(kind)) == count for kind in kinds)


def _read_through(
    client: Client, given: Input, sources: Selection, spare_folder: Path, scratch: Scratch | None
) -> Survey:
    tiling, values, rule = given.tiling, given.volume.values, given.rule
    costs, spare = given.costs.values if given.costs else None, Scratch(spare_folder, tiling)
    width = tiling.side * max(_is_on_disk(values) * _BAR_CELLS // tiling.side**3, 1)
    bar = (tiling.side, tiling.side, width)
    with ExitStack() as stack:
        if isinstance(values, LazyValues) and is_worth_unpacking(values, bar):
            values, rule = stack.enter_context(unpacked(client, values, rule, spare)), None
        if isinstance(costs, LazyValues) and is_worth_unpacking(costs, bar):
            costs = stack.enter_context(unpacked(client, costs, None, spare))

        def tasks() -> Iterator[Task]:
            for box in boxes.tiles(tiling.shape, bar):
                parts = _Part(values, box), None if costs is None else _Part(costs, box)
                listed = sources.within(box).listed
                yield _survey_bar, tiling, given.moves, rule, *parts, listed, scratch

        total = math.prod(tiling.counts[:2]) * -(-tiling.shape[2] // width)
        return _summed(given, run_all(client, tasks(), "Reading", total))


def _summed(given: Input, surveys: Iterator[Survey]) -> Survey:
    fingerprint = open_cells = 0
    try:
        for part in surveys:
            fingerprint ^= part.fingerprint
            open_cells += part.open_cells
    except _Unusable as error:
        raise FileError(f"{given.volume.source}: {error}") from None
    if given.rule and not open_cells:
        raise no_match(given.volume, given.rule)
    return Survey(fingerprint, open_cells)


def _is_on_disk(values: Values) -> bool:
    return isinstance(values, LazyValues) and values.is_on_disk


class _Unusable(ValueError):
    """A source or a cost that `Grid` would refuse."""


class _Part:
    """A box of an array, for a worker: read there if it is on disk, or else sent along."""

    def __init__(self, values: Values, box: Box) -> None:
        self.box = box
        self.values = values if _is_on_disk(values) else values[box]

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
        if bar_cost is not None:
            is_open = checks.open_under_costs(bar_cost, is_open, moves, np.array(first).__add__)
        selection.refuse(listed + first, ~is_open[tuple(listed.T)], "source", "is in rock")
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
