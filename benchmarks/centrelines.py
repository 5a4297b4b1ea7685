"""A centreline through a made-up angiogram of 200 x 256 x 120 cells, as a whole process.

The vessel that is measured is a helix, so its length and radius are known.
"""

import json
import math
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import nibabel
import numpy as np

SHAPE, SPACING = (200, 256, 120), np.array([0.5, 0.5, 0.8])
RUNS = 5


def paint(values, points, radii):
    for point, radius in zip(points, radii, strict=True):
        low = np.maximum((point - radius) / SPACING, 0).astype(int)
        high = np.minimum((point + radius) / SPACING + 2, SHAPE).astype(int)
        box = tuple(map(slice, low, np.maximum(high, low)))
        offsets = zip(np.ogrid[box], SPACING, point, strict=True)
        values[box][sum((at * side - to) ** 2 for at, side, to in offsets) <= radius**2] = 300


def make(path):
    """Return the ends of the helix, at its wall, and its length."""
    random, share = np.random.default_rng(0), np.linspace(0, 1, 1500)
    values = random.integers(0, 80, SHAPE, np.int16)
    turn = 3 * math.pi * share
    axis = np.stack([50 + 35 * np.cos(turn), 64 + 35 * np.sin(turn), 10 + 76 * share], 1)
    paint(values, axis, 4 - 2.5 * np.exp(-(((share - 0.6) / 0.02) ** 2)))
    for root in axis[100:-100:45]:
        ways = random.normal(size=3) + random.normal(size=(150, 3)).cumsum(0) / 10
        ways *= 0.3 / np.linalg.norm(ways, axis=1)[:, None]
        paint(values, root + ways.cumsum(0), np.linspace(2, 0.8, 150))
    image = nibabel.Nifti1Image(values, np.diag([*SPACING, 1]))
    image.header.set_xyzt_units("mm")
    nibabel.save(image, path)
    return axis[0] + (3.4, 0, 0), axis[-1] + (3.4, 0, 0), math.hypot(105 * math.pi, 76)


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "angiogram.nii.gz")
        *ends, length = make(path)
        start, goal = (",".join(map(str, end)) for end in ends)
        command = [sys.executable, "-m", "voxpath", "route", path, "--open", ">=150", "--world"]
        command += ["--from", start, "--to", goal, "--centreline", "--json"]
        times = []
        for _ in range(RUNS):
            before = cpu_seconds()
            line = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
            times.append(cpu_seconds() - before)
    least = line["radius"][line["narrowest"]]
    assert abs(line["length"] / length - 1) < 0.01 and abs(least - 1.5) < 0.25
    print(f"length {line['length']:.2f} mm for {length:.2f}; least radius {least:.2f} mm for 1.5")
    print(f"{np.median(times):.2f} s of CPU time, the median of {RUNS} runs")


if __name__ == "__main__":
    main()
