"""Time `voxpath field` in memory and chunk by chunk, whole commands from Zarr to Zarr.

Run: python benchmarks/chunks.py [--only TEXT]...    (Linux; 8 GB of memory, 5 GB of disk)

`--only` keeps the cases whose names hold the text, such as `maze` or `pores 512`.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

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


class Case(NamedTuple):
    kind: str
    side: int
    flags: str
    chunk: int = 128
    worker_counts: tuple[int, ...] = (2,)

    @property
    def name(self):
        return f"{self.kind} {self.side}³, `{self.flags}`, chunks of {self.chunk}"


CASES = [
    Case("pores", 512, "--from 0,:,: --neighbours 6", worker_counts=(1, 2)),
    Case("pores", 512, "--from 0,:,: --neighbours 26", worker_counts=(1, 2)),
    Case("maze", 128, "--from 0,0,0 --neighbours 6", chunk=64),
    Case("maze", 256, "--from 0,0,0 --neighbours 6"),
    Case("maze", 256, "--from 0,0,0 --neighbours 6", chunk=64),
]


def peak_of(process):
    return 1024 * int(
        re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]
    )


def run(source, flags, output):
    """Return the seconds, the largest peak memory of any one process, and searches per chunk."""
    shutil.rmtree(output, ignore_errors=True)
    arguments = ["field", source, "--open", "0", "-o", output, *flags.split()]
    command = [sys.executable, "-c", COMMAND, *arguments]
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


def rows(folder, cases):
    source, whole, parts = (folder / f"{name}.zarr" for name in ("rock", "whole", "parts"))
    for case in cases:
        rock = np.uint8(~grids.load(case.kind, case.side)[0])
        zarr.create_array(source, data=rock, chunks=(128,) * 3, overwrite=True)
        del rock
        repeats = range(2 if case.side == 512 else 1)
        alone, peak, _ = min(run(source, case.flags, whole) for _ in repeats)
        yield case.name, "in memory", f"{alone:.1f}", "", "", f"{peak / 1e6:.0f}"
        for workers in case.worker_counts:
            flags = f"{case.flags} --workers {workers} --chunk {case.chunk}"
            seconds, peak, searches = min(run(source, flags, parts) for _ in repeats)
            require(are_equal(whole, parts), case.name)
            figures = (f"{figure:.1f}" for figure in (seconds, seconds / alone, searches))
            yield "", workers, *figures, f"{peak / 1e6:.0f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", metavar="TEXT")
    given = parser.parse_args()
    cases = [case for case in CASES if any(text in case.name for text in given.only or [""])]
    if not cases:
        parser.error("no case has such a name")
    columns = ["Volume", "Workers", "s", "Over in memory", "Searches a chunk", "Peak MB"]
    with tempfile.TemporaryDirectory() as scratch:
        print_table(columns, rows(Path(scratch), cases))
