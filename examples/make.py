"""Make pores.tif, hangar.3dmap, its scenarios and queries.csv. Needs SciPy."""

import itertools
import math
from pathlib import Path

import numpy as np
import tifffile
from scipy import ndimage
from scipy.sparse import dok_array
from scipy.sparse.csgraph import dijkstra

HERE = Path(__file__).parent
PAIRS = [
    ((0, 0, 0), (15, 11, 7)),
    ((1, 1, 0), (14, 1, 0)),
    ((1, 10, 7), (14, 10, 7)),
    ((4, 1, 1), (4, 10, 1)),
    ((6, 5, 1), (10, 5, 1)),
]


def make_pores():
    noise = np.random.RandomState(0).normal(size=(32, 40, 48))
    smooth = ndimage.gaussian_filter(noise, (1.5, 3, 3), mode="wrap")
    volume = np.where(smooth < np.quantile(smooth, 0.35), 0, 255).astype(np.uint8)
    tifffile.imwrite(
        HERE / "pores.tif",
        volume,
        imagej=True,
        compression="zlib",
        resolution=(4, 4),
        metadata={"axes": "ZYX", "spacing": 0.5, "unit": "um"},
    )


def true_lengths(rock):
    """Ask SciPy, so that the listed lengths owe nothing to voxpath."""
    numbers = np.arange(rock.size).reshape(rock.shape)
    graph = dok_array((rock.size, rock.size))
    for cell, step in itertools.product(np.argwhere(~rock), np.ndindex(3, 3, 3)):
        near = cell + step - 1
        box = tuple(map(slice, np.minimum(cell, near), np.maximum(cell, near) + 1))
        if (near >= 0).all() and (near < rock.shape).all() and not rock[box].any():
            graph[numbers[*cell], numbers[*near]] = math.dist(cell, near)
    return [dijkstra(graph, indices=numbers[start])[numbers[goal]] for start, goal in PAIRS]


def make_hangar():
    rock = np.zeros((16, 12, 8), bool)
    rock[8] = True  # a wall
    rock[8, 4:7, 0:3] = False  # its door
    rock[3:6, 4:8, 0:3] = True  # a crate
    cells = [f"{x} {y} {z}" for x, y, z in np.argwhere(rock)]
    write_lines("hangar.3dmap", ["voxel 16 12 8", *cells])

    rows = ["version 1", "hangar.3dmap"]
    free_lengths = true_lengths(np.zeros_like(rock))
    for (start, goal), length, free in zip(PAIRS, true_lengths(rock), free_lengths, strict=True):
        rows.append(" ".join(map(str, start + goal)) + f" {length:.8f} {length / free:.3f}")
    write_lines("hangar.3dmap.3dscen", rows)
    rows = [",".join(map(str, start + goal)) for start, goal in PAIRS]
    write_lines("queries.csv", ["sx,sy,sz,gx,gy,gz", *rows])


def write_lines(name, lines):
    (HERE / name).write_text("\n".join(lines) + "\n", newline="\n")


if __name__ == "__main__":
    make_pores()
    make_hangar()
