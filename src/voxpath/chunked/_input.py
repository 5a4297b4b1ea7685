"""What a chunked run is asked to work on, checked before any work begins."""

import math
from dataclasses import dataclass

import numpy as np

from voxpath import formats
from voxpath._messages import option
from voxpath.chunked._tiling import Tiling
from voxpath.formats import OpenRule, Volume
from voxpath.formats.faults import FileError
from voxpath.formats.openness import Open
from voxpath.formats.volume import FilePath
from voxpath.grid import checks
from voxpath.grid.moves import Moves
from voxpath.grid.radius import checked_radius

DEFAULT_CHUNK = 128
_LARGEST_CHUNK = 1024
_MOST_CHUNKS = 4_000_000


@dataclass(frozen=True)
class Input:
    volume: Volume
    rule: OpenRule | None
    costs: Volume | None
    moves: Moves
    radius: float
    tiling: Tiling
    seeds: Volume | None = None


def checked_input(
    volume: Volume, open: Open, moves: Moves, radius: float, cost: FilePath | None, chunk: int
) -> Input:
    if not isinstance(chunk, int | np.integer) or not 1 <= chunk <= _LARGEST_CHUNK:
        raise ValueError(f"a chunk's side must be from 1 to {_LARGEST_CHUNK}, not {chunk!r}")
    tiling, radius = Tiling(volume.shape, int(chunk)), checked_radius(radius)
    if moves.is_any_angle:
        raise ValueError(
            f"chunked work cannot take {option('neighbours', 'any', repr('any'))}, since a step "
            f"may then cross many chunks; use {3**tiling.axes - 1}, or work in memory"
        )
    checks.check_step_range(moves)
    if math.prod(tiling.counts) > _MOST_CHUNKS:
        raise FileError(
            f"{volume.source}: past the limit of {_MOST_CHUNKS:,} chunks; raise {option('chunk')}"
        )
    costs = None if cost is None else formats.cost_volume(cost, volume)
    return Input(volume, formats.open_rule(volume, open), costs, moves, radius, tiling)
