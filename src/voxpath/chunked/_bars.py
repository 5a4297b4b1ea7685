"""What a worker does with one bar of the input: check it, fingerprint it and cut it into chunks.

A bar is a row of chunks along the last axis. With a radius it is read with a margin, which holds
all the rock that could be too near its cells. Searches then see only the usable cells.
"""

import hashlib
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from voxpath.chunked._ball import Ball
from voxpath.chunked._scratch import Array, Scratch
from voxpath.chunked._tiling import Chunk
from voxpath.formats.faults import naming_file
from voxpath.formats.volume import LazyValues, Values
from voxpath.grid import boxes, checks, selection
from voxpath.grid.boxes import Box
from voxpath.grid.moves import Moves
from voxpath.grid.radius import unusable_for
from voxpath.scene.openness import OpenRule, open_in
from voxpath.scene.seeds import SeedTally, marked_cells


@dataclass
class Survey:
    """What was found in one bar, or in several."""

    fingerprint: int = 0  # of the open cells, their costs and the seeds
    sample_cells: int = 0  # those that are not masked
    open_cells: int = 0
    seeds: SeedTally = field(default_factory=SeedTally)
    seeded_chunks: set[Chunk] = field(default_factory=set)  # with a seed in a usable cell

    def add(self, other: "Survey") -> None:
        self.fingerprint ^= other.fingerprint
        self.open_cells += other.open_cells
        self.sample_cells += other.sample_cells
        self.seeds.add(other.seeds)
        self.seeded_chunks |= other.seeded_chunks


def is_on_disk(values: Values) -> bool:
    return isinstance(values, LazyValues) and values.is_on_disk


class Part:
    """A box of an array, for a worker: read there if it is on disk, or else sent along."""

    def __init__(self, values: Values, box: Box) -> None:
        self.box = box
        self.values = values if is_on_disk(values) else values[box]

    def read(self) -> Any:
        return self.values[self.box] if isinstance(self.values, LazyValues) else self.values


@dataclass(frozen=True)
class Bar:
    source: str  # the name of the input, for errors
    box: Box
    values: Part  # with the margin
    costs: Part | None  # likewise, since a cost of inf is rock
    seeds: Part | None
    listed: Array  # sources, counted from the bar's corner
    rule: OpenRule | None
    moves: Moves
    ball: Ball


def survey_bar(bar: Bar, scratch: Scratch, is_kept: bool) -> Survey:
    tiling = scratch.tiling
    values = bar.values.read()
    is_open, is_usable, cost = _checked_cells(bar, values)
    inner = values[boxes.counted_from(boxes.corner(bar.values.box), bar.box)]
    seeds = bar.seeds.read() if bar.seeds else None
    is_seed = None if seeds is None else marked_cells(seeds)
    found = Survey(
        open_cells=int(np.count_nonzero(is_open)),
        sample_cells=int(np.ma.count(inner) if selection.is_masked(inner) else inner.size),
        seeds=SeedTally() if seeds is None else SeedTally.of(seeds, is_usable),
    )
    for chunk in tiling.chunks(bar.box):
        box = boxes.counted_from(boxes.corner(bar.box), tiling.box(chunk))
        digest = hashlib.sha256(repr(chunk).encode() + np.packbits(is_open[box]).tobytes())
        masks = {"open": is_usable[box]}
        if bar.ball.radius:
            masks["near"] = is_open[box] & ~is_usable[box]
        if cost is not None:
            digest.update(cost[box][is_open[box]].astype("<f8").tobytes())
        if is_seed is not None:
            masks["seeds"] = is_seed[box] & is_usable[box]
            digest.update(b"seeds" + np.packbits(masks["seeds"]).tobytes())
            if masks["seeds"].any():
                found.seeded_chunks.add(chunk)
        found.fingerprint ^= int.from_bytes(digest.digest())
        if is_kept:
            for kind, mask in masks.items():
                scratch.save_mask(kind, chunk, mask)
            if cost is not None:
                scratch.save("cost", chunk, cost[box])
    return found


def _checked_cells(bar: Bar, values: Array) -> tuple[Array, Array, Array | None]:
    """Return a bar's open cells, its usable cells and its costs, all without the margin."""
    is_open = open_in(values, bar.rule)
    cost = bar.costs.read() if bar.costs else None
    inner = boxes.counted_from(boxes.corner(bar.values.box), bar.box)
    sources, at_sources = bar.listed + boxes.corner(bar.box), tuple(bar.listed.T)
    with naming_file(bar.source):
        if cost is not None:
            cell_at = partial(np.add, boxes.corner(bar.values.box))
            is_open = checks.open_under_costs(cost, is_open, bar.moves, cell_at)
        is_open, is_usable = is_open[inner], bar.ball.usable_in(bar.box, is_open)
        selection.refuse(sources, ~is_open[at_sources], "source", "is in rock")
        selection.refuse(sources, ~is_usable[at_sources], "source", unusable_for(bar.ball.radius))
    return is_open, is_usable, None if cost is None else cost[inner]
