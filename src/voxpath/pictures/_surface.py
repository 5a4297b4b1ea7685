"""The surface of a set of cells as triangles, made coarser until a browser can turn it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxpath.pictures._stage import Indices

Mask = NDArray[np.bool_]

MAX_RECTANGLES = 60_000
ALWAYS_EXACT_CELLS = 30**3
MAX_BLOCKS = 2_000_000


class Surface(NamedTuple):
    corners: NDArray[np.float32]  # (n, 3), where whole numbers are the centres of cells
    triangles: NDArray[np.uint32]  # (m, 3) rows of `corners`
    block: int  # cells along the side of each block drawn
    layers: float  # how many faces a line of sight crosses, on average


def surface(mask: Mask) -> Surface:
    block = math.ceil((mask.size / MAX_BLOCKS) ** (1 / 3))
    while True:
        blocks = _coarsen(mask, block)
        rectangles = np.concatenate([_rectangles(blocks, axis) for axis in range(3)])
        if len(rectangles) <= MAX_RECTANGLES or mask.size <= ALWAYS_EXACT_CELLS:
            break
        block += 1 + block // 4
    points, quads = np.unique(rectangles.reshape(-1, 3), axis=0, return_inverse=True)
    triangles = quads.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    corners = np.minimum(points * block, mask.shape) - 0.5
    area = np.abs(rectangles[:, 2] - rectangles[:, 0]).sum(axis=1) - 1  # each is one cell wide
    outline = sum(blocks.any(axis).sum() for axis in range(3))
    layers = float(area.sum() / max(outline, 1))
    return Surface(corners.astype(np.float32), triangles.astype(np.uint32), block, layers)


def _coarsen(mask: Mask, block: int) -> Mask:
    """Keep the fullest blocks, enough for the same volume: a majority vote loses thin walls."""
    if block == 1:
        return mask
    shares: NDArray[np.generic] = mask
    for axis, side in enumerate(mask.shape):
        firsts = np.arange(0, side, block)
        sizes = np.diff(firsts, append=side).reshape(-1, *[1] * (2 - axis))
        shares = fullness = np.add.reduceat(shares, firsts, axis, np.float32) / sizes
    kept: Mask = (fullness > 0) & (fullness >= np.quantile(fullness, 1 - fullness.mean()))
    return kept


def _rectangles(mask: Mask, axis: int) -> Indices:
    """Return (n, 4, 3) corners of the faces across `axis`, with each run of them joined."""
    turned = np.moveaxis(mask, axis, 0)
    faces = np.diff(turned, axis=0, prepend=False, append=False)
    run_ends = np.argwhere(np.diff(faces, axis=2, prepend=False, append=False))
    first, last, aside = run_ends[::2], run_ends[1::2], np.array([0, 1, 0])
    corners = np.stack([first, last, last + aside, first + aside], axis=1)
    return corners[..., np.insert([1, 2], axis, 0)]
