"""One pass over the input, a bar at a time, which checks it and stages it as working files."""

import math
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from voxpath._limits import TooLargeError, check_size
from voxpath._messages import option
from voxpath.chunked._bars import Bar, Part, Survey, is_on_disk, survey_bar
from voxpath.chunked._cluster import Client, Task, run_all
from voxpath.chunked._input import ChunkedInputs
from voxpath.chunked._scratch import Scratch
from voxpath.chunked._unpacking import is_worth_unpacking, unpacked
from voxpath.formats.volume import LazyValues, Values
from voxpath.grid import boxes
from voxpath.grid.boxes import Box, Shape
from voxpath.scene.openness import OpenRule, no_match

# Files that lie row by row are read quickest in bars of several chunks side by side.
_BAR_CELLS = 1 << 24
# Beside its values, each cell of a bar and its margin is in this many bytes of masks and distances.
_RADIUS_BYTES = 8


def is_staged(given: ChunkedInputs, scratch: Scratch) -> bool:
    is_needed = {"open": True, "cost": given.costs, "near": given.radius, "seeds": given.seeds}
    kinds = [kind for kind, needed in is_needed.items() if needed]
    count = math.prod(given.tiling.counts)
    return all(len(scratch.intact_chunks_with(kind)) == count for kind in kinds)


def survey(client: Client, given: ChunkedInputs, folder: Path, is_kept: bool) -> Survey:
    """Check and fingerprint the input. If it `is_kept`, its chunks stay staged in `folder`."""
    scratch, found = Scratch(folder, given.tiling), Survey()
    tiling, ball, margins = given.tiling, given.ball, given.ball.margins
    sides = _bar_shape(given, margins)
    with ExitStack() as stack:

        def readable(values: Values, overlaps: bool, rule: OpenRule | None = None) -> Values:
            if isinstance(values, LazyValues) and is_worth_unpacking(values, sides, overlaps):
                return stack.enter_context(unpacked(client, values, rule, scratch))
            return values

        values = readable(given.volume.values, any(margins), given.rule)
        rule = given.rule if values is given.volume.values else None  # unpacking has applied it
        costs = readable(given.costs.values, any(margins)) if given.costs else None
        seeds = readable(given.seeds.values, overlaps=False) if given.seeds else None

        def task_for(box: Box) -> Task:
            wider = ball.around(box)
            bar = Bar(
                given.volume.source,
                box,
                values=Part(values, wider),
                costs=None if costs is None else Part(costs, wider),
                seeds=None if seeds is None else Part(seeds, box),
                listed=given.sources.within(box).listed,
                rule=rule,
                moves=given.moves,
                ball=ball,
            )
            return survey_bar, bar, scratch, is_kept

        bars = list(boxes.tiles(tiling.shape, sides))
        for part in run_all(client, map(task_for, bars), "Reading", len(bars)):
            found.add(part)
    if given.rule and not found.open_cells:
        raise no_match(given.volume, given.rule)
    if given.seeds:
        found.seeds.check(given.seeds)
    return found


def _bar_shape(given: ChunkedInputs, margins: list[int]) -> Shape:
    """Return the sides of a bar, unless with its margins it is too large for memory."""
    tiling = given.tiling
    with_margins = np.minimum(tiling.side + 2 * np.array(margins), tiling.shape).tolist()
    cells = math.prod(max(side, tiling.side) for side in with_margins)
    chunks = max(_BAR_CELLS // cells, 1) if is_on_disk(given.volume.values) else 1
    if any(margins):
        read = [volume.values.dtype.itemsize for volume in (given.volume, given.costs) if volume]
        try:
            check_size(with_margins, sum(read) + _RADIUS_BYTES)
        except TooLargeError as error:
            raise TooLargeError(
                f"a chunk is read with all the cells within {option('radius', f'{given.radius:g}')}"
                f" of it, and {error}"
            ) from None
    return (*[tiling.side] * (tiling.axes - 1), tiling.side * chunks)
