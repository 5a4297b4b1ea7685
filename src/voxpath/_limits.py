"""How large a grid may be, and whether it fits in memory."""

import math
import sys
from collections.abc import Sequence
from pathlib import Path

import psutil

# The kernels number cells with 32 bits, and that includes a border one cell thick.
MAX_CELLS = 4_000_000_000
_NOT_WORTH_ASKING = 64 << 20


class TooLargeError(ValueError, MemoryError):
    """A grid is past the size limit, or past what memory can hold."""


def search_bytes(counts_steps: bool, for_field: bool) -> float:
    """Return about how many bytes a cell one search takes; docs/limits.md has the sums."""
    if counts_steps:
        return 5.2 if for_field else 2.8
    return 9.5 if for_field else 10.5


def check_size(shape: Sequence[int], bytes_per_cell: float) -> None:
    """Refuse, before anything is allocated, a grid that is too large to hold."""
    sides = " x ".join(map(str, shape))
    if math.prod(int(side) + 2 for side in shape if side > 1) > MAX_CELLS:
        raise TooLargeError(
            f"a grid of {sides} is past the limit of {MAX_CELLS:,} cells (with a border of one)"
        )
    needed = math.prod(map(int, shape)) * bytes_per_cell
    if needed > _NOT_WORTH_ASKING and needed > (free := free_memory()):
        raise TooLargeError(
            f"a grid of {sides} needs {needed / 1e9:.1f} GB here, "
            f"past the limit of the {free / 1e9:.1f} GB of memory that is free"
        )


def free_memory() -> int:
    """Return the bytes that this process can still take, heeding `ulimit -v` and containers."""
    free = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        if (cap := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            free.append(cap - used.vms)
        container = Path("/sys/fs/cgroup/memory.max")
        if container.exists() and (text := container.read_text().strip()).isdigit():
            free.append(int(text) - used.rss)
    return max(min(free), 0)
