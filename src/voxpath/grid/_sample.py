"""A grid as a sample of a material: which cells belong to it, and its tortuosity."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath.grid import checks, faces, tortuosity
from voxpath.grid._engine import Engine
from voxpath.grid._results import Tortuosity
from voxpath.grid.selection import Selection, is_masked


@dataclass(frozen=True)
class Sample:
    is_rule_named: bool  # by the caller; otherwise tortuosity takes any-angle steps
    masked_bits: NDArray[np.uint8] | None  # packed; those cells lie outside, until they are opened

    @classmethod
    def of(cls, arrays: Iterable[Any], is_rule_named: bool) -> "Sample":
        masks = [np.packbits(np.ma.getmaskarray(array)) for array in arrays if is_masked(array)]
        return cls(is_rule_named, np.bitwise_or.reduce(masks) if masks else None)

    def tortuosity(self, lent: Engine, axis: int, threads: int) -> Tortuosity:
        # The faces that it crosses are not joined, or the last would be one step from the first.
        moves = replace(lent.moves, wrap=tuple(at for at in lent.moves.wrap if at != axis))
        moves = moves if self.is_rule_named else moves.at_any_angle()
        engine, shape = lent.under(moves).opened(faces.across(axis)), list(lent.shape)
        shape[axis] -= moves.size[axis] - 1 if moves.size else 0  # a box's cell is its corner
        checks.checked_axis(axis, tuple(shape))
        inlets = engine.nodes(Selection.face(engine.shape, axis, 0), "source")
        face = faces.cells_by((axis, -1), tuple(shape))
        job = {"unit": moves.spacing[axis], "threads": threads, "needs_predecessors": False}
        # A copy, so that the rest is freed before the second flood.
        arrivals = engine.exact_flood(inlets, **job).distances[face].copy()

        def count_through() -> int:
            outlets = engine.layers.nodes_in(face, arrivals < np.inf)
            if moves.are_two_way:
                return engine.count_joined(outlets)
            return int((engine.reached(inlets) & engine.reached(outlets, towards=True)).sum())

        counts = self._count_cells(engine), engine.layers.open.count_open()
        return tortuosity.summarise(
            tuple(shape), moves.metric, axis, *counts, arrivals.squeeze(axis), count_through
        )

    def _count_cells(self, engine: Engine) -> int:
        if self.masked_bits is None:
            return math.prod(engine.shape)
        outside = self.masked_bits & ~np.packbits(engine.layers.open_cells())
        return math.prod(engine.shape) - int(np.count_nonzero(np.unpackbits(outside)))
