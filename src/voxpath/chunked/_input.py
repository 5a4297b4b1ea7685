"""What a chunked run is asked to work on, checked before any work begins."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from voxpath._messages import brief, option
from voxpath.chunked._ball import Ball
from voxpath.chunked._flooding import ChunkedFlood
from voxpath.chunked._scratch import Scratch
from voxpath.chunked._tiling import Tiling
from voxpath.formats.faults import naming_file
from voxpath.formats.volume import Volume
from voxpath.grid import checks
from voxpath.grid.faces import NO_FACES, Faces
from voxpath.grid.selection import Selection
from voxpath.scene.inputs import Inputs

DEFAULT_CHUNK = 128
_LARGEST_CHUNK = 1024
_MOST_CHUNKS = 4_000_000


@dataclass(frozen=True)
class ChunkedInputs(Inputs):
    tiling: Tiling
    sources: Selection  # of a field, unless they are in an image of `seeds`
    seeds: Volume | None = None
    open_faces: Faces = NO_FACES
    has_old_radius: bool = False  # as in format 2: from centres of rock, and corners may be cut

    @property
    def ball(self) -> Ball:
        shape, metric = self.tiling.shape, self.moves.metric
        return Ball(self.radius, metric, shape, self.open_faces, self.has_old_radius)

    def flood(self, name: str, scratch: Scratch, unit: float, **options: Any) -> ChunkedFlood:
        radius = 0 if self.has_old_radius else self.radius
        moves, has_costs = self.moves.for_radius(radius), bool(self.costs)
        return ChunkedFlood(name, scratch, moves, has_costs, unit, is_ball=radius > 0, **options)

    @classmethod
    def checked(cls, inputs: Inputs, chunk: int) -> "ChunkedInputs":
        if not isinstance(chunk, int | np.integer) or not 1 <= chunk <= _LARGEST_CHUNK:
            raise ValueError(
                f"a chunk's side must be from 1 to {_LARGEST_CHUNK}, not {brief(chunk)}"
            )
        if named := replace(inputs.moves, cost_rule="cross").named_steps:
            raise ValueError(f"chunked work takes no {named}; work in memory")
        tiling = Tiling(inputs.volume.shape, int(chunk))
        with naming_file(inputs.volume.source):  # these two depend on the file
            checks.check_step_range(inputs.moves)
            if math.prod(tiling.counts) > _MOST_CHUNKS:
                raise ValueError(
                    f"past the limit of {_MOST_CHUNKS:,} chunks; raise {option('chunk')}"
                )
        return cls(**vars(inputs), tiling=tiling, sources=Selection(tiling.shape))
