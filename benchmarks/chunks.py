"""Time `voxpath field` in memory and chunk by chunk, whole commands from Zarr to Zarr.

Run: python benchmarks/chunks.py    (Linux; needs 8 GB of memory and 5 GB of disk)
"""

import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import grids
import numpy as np
import psutil
import zarr
from harness import TIME_CAP, cap_memory, print_table, require

# The command, with the log that counts its searches turned on.
COMMAND = """
import logging, sys
from voxpath import cli
logging.disable = lambda *_: None
log = logging.getLogger("voxpath.chunked")
log.addHandler(logging.StreamHandler(sys.stdout)), log.setLevel("INFO")
sys.exit(cli.run(sys.argv[1:]))
"""
CASES = [
    ("pores", 512, "--from 0,:,:", (1, 2)),
    ("pores", 512, "--from 0,:,: --neighbours 26", (1, 2)),
    ("maze", 128, "--from 0,0,0", (2,)),
    ("pores", 1024, "--from 0,:,:", (2,)),
]


def peak_of(process):
    return 1024 * int(
        re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]
    )


def run(source, flags, output):
    """Return the seconds, the largest peak memory of any one process, and searches per chunk."""
    shutil.rmtree(output, ignore_errors=True)
    command = [
        sys.executable,
        "-c",
        COMMAND,
        "field",
        source,
        "--open",
        "0",
        "-o",
        output,
        *flags.split(),
    ]
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, preexec_fn=cap_memory
    )
    while process.poll() is None:
        with suppress(psutil.Error, OSError, TypeError):  # a process may end as we look
            peak = max(peak, *map(peak_of, [process, *process.children(recursive=True)]))
        time.sleep(0.1)
        if time.perf_counter() - began > TIME_CAP:
            process.kill()
    seconds = time.perf_counter() - began
    require(process.returncode == 0, f"status {process.returncode} from {flags}")
    counts = list(map(int, re.findall(rb"\d+", process.stdout.read())))
    return seconds, peak, counts[0] / counts[1] if counts else None


def are_equal(first, second):
    first, second = zarr.open_array(first), zarr.open_array(second)
    slabs = (np.s_[at : at + 128] for at in range(0, first.shape[0], 128))
    return all(np.allclose(first[slab], second[slab], rtol=1e-6, atol=0) for slab in slabs)


def rows(folder):
    for kind, side, flags, worker_counts in CASES:
        source, whole, parts = (folder / f"{name}.zarr" for name in ("rock", "whole", "parts"))
        rock = np.uint8(~grids.load(kind, side)[0])
        zarr.create_array(source, data=rock, chunks=(128,) * 3, overwrite=True)
        del rock
        repeats = range(2 if side == 512 else 1)
        alone, peak, _ = min(run(source, flags, whole) for _ in repeats)
        case = f"{kind} {side}³, `{flags}`"
        yield case, "in memory", f"{alone:.1f}", "", "", f"{peak / 1e6:.0f}"
        for workers in worker_counts:
            seconds, peak, searches = min(
                run(source, f"{flags} --workers {workers} --chunk {min(side // 2, 128)}", parts)
                for _ in repeats
            )
            require(are_equal(whole, parts), case)
            yield (
                "",
                workers,
                f"{seconds:.1f}",
                f"{seconds / alone:.1f}",
                f"{searches:.1f}",
                f"{peak / 1e6:.0f}",
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        columns = ["Volume", "Workers", "s", "Over in memory", "Searches a chunk", "Peak MB"]
        print_table(columns, rows(Path(scratch)))
