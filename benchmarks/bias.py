"""Measure each rule's error in tortuosity, on straight pipes whose true value is known.

Run: python benchmarks/bias.py
"""

import math

import numpy as np

from voxpath import Grid

RULES = (6, 18, 26, "any")
# The direction, and the radius and the length along axis 0 in cells.
PIPES = [
    ((1, 0, 0), 8, 100),
    ((1, 0.25, 0), 8, 100),
    ((1, 0.5, 0), 8, 100),
    ((1, 1, 0), 8, 100),
    ((1, 1, 1), 8, 100),
    ((1, 0.5, 0.25), 8, 100),
    ((1, 0.5, 0.25), 16, 200),
]


def pipe(direction, radius, length):
    """Return the cells within `radius` of a line that runs from the first face to the last."""
    margin = math.ceil(1.75 * radius)  # the steepest pipe's opening reaches 3 ** 0.5 radii out
    sides = [math.ceil(slope * length) + 2 * margin + 2 for slope in direction[1:]]
    offsets = np.moveaxis(np.indices((length + 1, *sides)), 0, -1) - (0, margin, margin)
    return np.linalg.norm(np.cross(offsets, direction), axis=-1) <= radius * math.hypot(*direction)


def true_tortuosity(passable):
    """A straight pipe is convex, so the shortest way is straight from the nearest inlet cell."""
    inlet, outlet, length = np.argwhere(passable[0]), np.argwhere(passable[-1]), len(passable) - 1
    sideways = np.linalg.norm(outlet[:, None] - inlet, axis=-1).min(axis=1)
    return np.hypot(length, sideways).mean() / length


def main():
    print("| Direction | Radius | Length | True | " + " | ".join(map(str, RULES)) + " |")
    print("|---" * (4 + len(RULES)) + "|")
    for direction, radius, length in PIPES:
        passable = pipe(direction, radius, length)
        truth = true_tortuosity(passable)
        found = (Grid(passable, neighbours=rule).tortuosity(0).mean for rule in RULES)
        errors = " | ".join(f"{mean / truth - 1:+.1%}" for mean in found)
        print(
            f"| {', '.join(map(str, direction))} | {radius} | {length} | {truth:.4f} | {errors} |"
        )


if __name__ == "__main__":
    main()
