"""What a chunked run is asked to work on, checked before any work begins."""

import math
from dataclasses import dataclass

import numpy as np

from voxpath._messages import brief, option
from voxpath.chunked._tiling import Tiling
from voxpath.formats.faults import naming_file
from voxpath.formats.volume import Volume
from voxpath.grid import checks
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

    @classmethod
    def checked(cls, inputs: Inputs, chunk: int) -> "ChunkedInputs":
        if not isinstance(chunk, int | np.integer) or not 1 <= chunk <= _LARGEST_CHUNK:
            raise ValueError(
                f"a chunk's side must be from 1 to {_LARGEST_CHUNK}, not {brief(chunk)}"
            )
        tiling = Tiling(inputs.volume.shape, int(chunk))
        with naming_file(inputs.volume.source):  # these two depend on the file
            checks.check_step_range(inputs.moves)
            if math.prod(tiling.counts) > _MOST_CHUNKS:
                raise ValueError(
                    f"past the limit of {_MOST_CHUNKS:,} chunks; raise {option('chunk')}"
                )
        return cls(**vars(inputs), tiling=tiling, sources=Selection(tiling.shape))
