"""How large a grid may be, and whether it fits in memory. docs/limits.md has the same sums."""

from __future__ import annotations

import math
import sys

from voxpath._lazy import imported

TYPE_CHECKING = False  # the contest problem comes this way, and `typing` is slow to import
if TYPE_CHECKING:
    from collections.abc import Sequence

# The core numbers cells with 32 bits, and that includes a border one cell thick.
MAX_CELLS = 4_000_000_000
_NOT_WORTH_ASKING = 64 << 20
_MOST_FIGURE_ROWS = 27  # three across and nine down; more would be too small to read

_BIT = 1 / 8
_BRICK_BYTES = 32
# An allowance for the frontier and the route, which grow with the layout of the rock.
_FRONTIER = 0.5
# The open cells as bytes, and a float32 result.
CLEARANCE_BYTES = 5
# The same, with the answer as bytes. A radius takes this for one tile at a time.
RADIUS_BYTES = 6


class TooLargeError(ValueError, MemoryError):
    """A grid is past the size limit, or past what memory can hold."""


def grid_bytes(shape: Sequence[int], cost_size: int) -> float:
    """Return the bytes a cell of a grid whose costs take `cost_size` bytes each."""
    return (_BIT + cost_size) * _nodes_a_cell(shape)


def search_bytes(
    shape: Sequence[int], has_equal_steps: bool, for_field: bool, is_any_angle: bool = False
) -> float:
    """Return the bytes a cell that one search takes, beyond the grid's own."""
    nodes, bricks = _nodes_a_cell(shape), _BRICK_BYTES * _bricks_a_cell(shape)
    predecessors, labels, distances = nodes, 6 * _BIT * nodes, 0 if has_equal_steps else 8 * nodes
    if is_any_angle:
        # A parent cell each, in place of a parent move. A flood also lists each round's cells.
        predecessors = 4 * nodes + for_field * _FRONTIER
    if for_field:
        return (4 + bricks if has_equal_steps else distances + predecessors) + _FRONTIER
    # A* also has its settled bits, its slots and their logs.
    a_star = distances + predecessors + 5 * _BIT * nodes
    # Where steps are equal, breadth-first search may take its place.
    return max(a_star, bricks if has_equal_steps else 0) + labels + _FRONTIER


def step_search_bytes(shape: Sequence[int], for_field: bool, is_any_angle: bool) -> float:
    """The same, for a set of steps: a distance, an arrival and a log entry, and perhaps a leg."""
    return (16 + 12 * is_any_angle) * _nodes_a_cell(shape) + 8 * for_field + _FRONTIER


def fill_bytes(shape: Sequence[int]) -> float:
    """Return the bytes a cell that a flood fill takes: the bricks, and a stack of their numbers."""
    return (_BRICK_BYTES + 4) * _bricks_a_cell(shape)


def dungeon_bytes(shape: Sequence[int]) -> float:
    """Return the bytes a cell that `solve` takes: a copy of the text, the grid and the bricks."""
    return 1 + grid_bytes(shape, 0) + _BRICK_BYTES * _bricks_a_cell(shape) + _FRONTIER


def _nodes_a_cell(shape: Sequence[int]) -> float:
    """Count the border as core/grid/lattice.h lays it out. It matters most on thin grids."""
    levels, height, width = shape
    row = width + (width > 1)
    level = row * (height + (height > 1))
    margin = level * (levels > 1) + row * (height > 1)
    return (levels * level + 2 * margin) / math.prod(shape)


def _bricks_a_cell(shape: Sequence[int]) -> float:
    return math.prod(((side + 3) // 4 + (side >= 4)) / side for side in shape)


def check_size(shape: Sequence[int], bytes_per_cell: float) -> None:
    """Refuse, before anything is allocated, a grid that is too large to hold."""
    cells = math.prod(map(int, shape))
    if cells * max(bytes_per_cell, 1) <= _NOT_WORTH_ASKING:
        return
    sides = " x ".join(map(str, shape))
    if math.prod(int(side) + 2 for side in shape if side > 1) > MAX_CELLS:
        raise TooLargeError(
            f"a grid of {sides} is past the limit of {MAX_CELLS:,} cells (with a border of one)"
        )
    needed = cells * bytes_per_cell
    if needed > _NOT_WORTH_ASKING and needed > (free := free_memory()):
        raise TooLargeError(
            f"a grid of {sides} needs {needed / 1e9:.1f} GB here, "
            f"past the limit of the {free / 1e9:.1f} GB of memory that is free"
        )


def check_figure_rows(count: int) -> None:
    if count > _MOST_FIGURE_ROWS:
        raise ValueError(
            f"a figure holds {_MOST_FIGURE_ROWS} maps at most, not {count}; "
            "measure fewer files or axes, or write a .csv"
        )


def free_memory() -> int:
    """Return the bytes that this process can still take, heeding `ulimit -v` and containers."""
    # Imported here, since a small job is over in the time that they take to load.
    psutil, pathlib = imported("psutil"), imported("pathlib")
    free = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        if (cap := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            free.append(cap - used.vms)
        container = pathlib.Path("/sys/fs/cgroup/memory.max")
        if container.exists() and (text := container.read_text().strip()).isdigit():
            free.append(int(text) - used.rss)
    return max(int(min(free)), 0)
