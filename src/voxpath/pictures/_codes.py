"""The page's cells, as a byte each, and the parts of the picture that those codes stand for."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxpath.pictures._drawing import GROUND_COLOURS, Drawing
from voxpath.pictures._scales import Scale, cost_scale, distance_scale
from voxpath.pictures._shapes import OUT_OF_REACH, ROCK, SOLID_COLOURS, WITHIN_REACH, first_shapes
from voxpath.pictures._surface import SHADES, by_block

MAX_BLOCKS = 256**3  # also the most pixels that a phone allows a canvas
MAX_SIDE, MAX_FLAT_SIDE = 2048, 16384  # of a 3D texture, and of a canvas
FIRST_SHADE = len(GROUND_COLOURS)  # the lower codes are those of `Drawing.ground`
LAST_SHADE = FIRST_SHADE + SHADES - 1
_OUTLYING_SHARE = 0.2  # of the open cells: about this many count as costly, and as cheap
_VEIL = 0.4  # the opacity of the costly cells, through which the costliest show


class Part(NamedTuple):
    """The cells whose codes lie in a range. The key hides each part, and sets its opacity."""

    name: str
    first: int
    last: int
    colour: str | None  # or else its codes are shades of the scale
    opacity: float  # at first; with 0 it is not shown


class Coding(NamedTuple):
    """One way to colour the cells."""

    name: str
    scale: Scale
    values: NDArray[Any]  # of each cell, on that scale
    codes: NDArray[np.uint8]  # of each block
    parts: list[Part]


def block_sides(drawing: Drawing) -> tuple[int, ...]:
    """Return how many cells a block has along each axis. Only a very large grid needs over 1."""
    shape, longest = drawing.stage.shape, MAX_FLAT_SIDE if drawing.stage.is_flat else MAX_SIDE
    sides = [math.ceil(cells / longest) for cells in shape]
    while np.prod(np.ceil(np.divide(shape, sides))) > MAX_BLOCKS:
        divisible = [axis for axis in range(3) if sides[axis] < shape[axis]]
        sides[min(divisible, key=lambda axis: sides[axis] * drawing.stage.spacing[axis])] += 1
    return tuple(sides)


def codings(drawing: Drawing) -> list[Coding]:
    """Return the coding by distance and any by cost, led by the one to show at first."""
    by_distance, scale = _by_distance(drawing), cost_scale(drawing)
    if scale is None:
        return [by_distance]
    by_cost = _by_cost(drawing, scale)
    return [by_distance, by_cost] if drawing.is_about_reach else [by_cost, by_distance]


def _by_distance(drawing: Drawing) -> Coding:
    scale, opacities = distance_scale(drawing), first_shapes(drawing)
    codes = _coded(drawing, drawing.distances, drawing.reached, scale)
    if drawing.stage.is_flat:
        parts = _flat_parts(WITHIN_REACH)
    else:
        ranges = {ROCK: (0, 0), WITHIN_REACH: (FIRST_SHADE, LAST_SHADE), OUT_OF_REACH: (1, 2)}
        parts = [
            Part(name, *ranges[name], SOLID_COLOURS[name], opacity)
            for name, opacity in opacities.items()
        ]
    keeps_rock = ROCK in opacities and not opacities.get(WITHIN_REACH)
    codes = _coarsened(drawing, codes, keeps_rock)
    return Coding("distance", scale, drawing.distances, codes, _present(parts, codes))


def _by_cost(drawing: Drawing, scale: Scale) -> Coding:
    """In 3D, only the cells of an unusual cost show at first, since the rest would hide them."""
    assert drawing.costs is not None
    opacities = first_shapes(drawing)
    has_shade = drawing.usable if drawing.stage.is_flat else drawing.passable
    codes = _coded(drawing, drawing.costs, has_shade, scale)
    codes = _coarsened(drawing, codes, keeps_rock=bool(opacities.get(ROCK)))
    if drawing.stage.is_flat:
        parts = _flat_parts("open cells")
    else:
        counts = _counts(codes)[FIRST_SHADE:].cumsum()
        shares = np.array([_OUTLYING_SHARE, 0.5, 1 - _OUTLYING_SHARE])
        low, median, high = (FIRST_SHADE + counts.searchsorted(shares * counts[-1])).tolist()
        low, high = min(low, median - 1), max(high, median + 1)
        highest = (high + LAST_SHADE + 1) // 2
        is_bulk = bool(opacities.get(ROCK, 1))  # or else open space is a shape worth seeing whole
        parts = [
            Part(ROCK, 0, 0, SOLID_COLOURS[ROCK], opacities.get(ROCK, 0)),
            Part("costliest cells", highest, LAST_SHADE, None, 1),
            Part("costly cells", high, highest - 1, None, _VEIL),
            Part("cells of usual cost", low + 1, high - 1, None, int(not is_bulk)),
            Part("cheap cells", FIRST_SHADE, low, None, int(not is_bulk or high > LAST_SHADE)),
        ]
    return Coding("cost", scale, drawing.costs, codes, _present(parts, codes))


def _flat_parts(shaded: str) -> list[Part]:
    grounds = enumerate(GROUND_COLOURS.items())
    parts = [Part(name, code, code, colour, 1) for code, (name, colour) in grounds]
    return [*parts, Part(shaded, FIRST_SHADE, LAST_SHADE, None, 1)]


def _coded(
    drawing: Drawing, values: NDArray[Any], has_value: NDArray[np.bool_], scale: Scale
) -> NDArray[np.uint8]:
    codes = np.array(drawing.ground, order="C")
    for level, on_level, has_one in zip(codes, values, has_value, strict=True):  # to save memory
        level[has_one] = FIRST_SHADE + (scale.shares(on_level[has_one]) * (SHADES - 1)).round()
    return codes


def _coarsened(drawing: Drawing, codes: NDArray[np.uint8], keeps_rock: bool) -> NDArray[np.uint8]:
    """Let one cell of the shape on show fill a block, so that no thin passage or wall is broken."""
    sides = block_sides(drawing)
    if max(sides) == 1:
        return codes
    blocks = by_block(np.maximum, codes, sides)
    if keeps_rock:
        has_rock = by_block(np.minimum, codes, sides) == 0
        has_rock[tuple((drawing.crossed // sides).T)] = False
        blocks[has_rock] = 0
    return blocks


def _counts(codes: NDArray[np.uint8]) -> NDArray[np.int64]:
    return np.asarray(sum(np.bincount(level.ravel(), minlength=LAST_SHADE + 1) for level in codes))


def _present(parts: list[Part], codes: NDArray[np.uint8]) -> list[Part]:
    counts = _counts(codes)
    return [part for part in parts if counts[part.first : part.last + 1].any()]
