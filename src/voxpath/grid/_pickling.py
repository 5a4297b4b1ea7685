"""The state of a pickled Grid. docs/library.md defines it, and every version must keep opening."""

import math
import sys
from typing import Any, NamedTuple

import numpy as np

from voxpath.grid._engine import Engine
from voxpath.grid._sample import Sample
from voxpath.grid.boxes import Shape
from voxpath.grid.steps import Links
from voxpath.grid.walking import Walk

VERSION = 3
_DAMAGED = "this pickle of a Grid is damaged"


def state_of(engine: Engine, sample: Sample) -> dict[str, Any]:
    rules = engine.moves.options | {"walk": None}
    if isinstance(walk := rules["moves"], Walk):
        rules |= {"moves": None, "walk": vars(walk) | {"up": int(walk.up)}}
    if links := rules["links"]:
        rules["links"] = (links.starts, links.ends, links.lengths)
    return {
        "version": VERSION,
        "shape": engine.shape,
        "open_bits": np.packbits(engine.layers.given_cells()),
        **rules,
        "cost": engine.cost(),
        "radius": engine.layers.radius,
        "is_rule_named": sample.is_rule_named,
        "masked_bits": sample.masked_bits,
    }


def arguments_in(state: Any) -> dict[str, Any]:
    """Return the arguments of `Grid`, which checks them as it would a caller's."""
    if isinstance(state, dict) and (version := state.get("version", VERSION)) not in (2, VERSION):
        raise ValueError(
            f"this Grid was pickled in version {version} of the format, "
            f"and this release of voxpath knows them up to {VERSION}"
        )
    try:
        return _since_version_2(state) if isinstance(state, dict) else _version_1(*state)
    except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError) as error:
        raise ValueError(_DAMAGED) from error


def sample_in(state: Any, shape: Shape) -> Sample:
    """Before version 3, no cell was masked, and tortuosity followed the grid's neighbours."""
    keys = state if isinstance(state, dict) else {}
    is_named, bits = keys.get("is_rule_named", True), keys.get("masked_bits")
    layout = np.dtype(np.uint8), ((math.prod(shape) + 7) // 8,)
    fits = bits is None or (isinstance(bits, np.ndarray) and (bits.dtype, bits.shape) == layout)
    if not (fits and isinstance(is_named, bool)):
        raise ValueError(_DAMAGED)
    return Sample(is_named, bits)


def _since_version_2(state: dict[str, Any]) -> dict[str, Any]:
    cells = math.prod(map(int, state["shape"]))
    if len(state["open_bits"]) != (cells + 7) // 8:
        raise ValueError("the bits do not fit the shape")
    passable = np.unpackbits(state["open_bits"], count=cells).view(bool).reshape(state["shape"])
    options = ("neighbours", "cut_corners", "spacing", "cost", "radius")
    arguments = {"passable": passable, **{name: state[name] for name in options}}
    if state.get("version", VERSION) == 2:
        return arguments
    arguments |= {name: state[name] for name in ("shear", "moves", "wrap", "size", "cost_rule")}
    if state["walk"] is not None:
        arguments["moves"] = Walk(**state["walk"])
    if state["links"] is not None:
        arguments["links"] = Links(*map(np.atleast_1d, state["links"]))
    return arguments


# Version 1 has no number. It is a tuple of one Terrain, and names these classes of its day.


class Lattice(NamedTuple):
    """Cell (a, b, c) is bit origin + a * level + b * row + c, with each byte's lowest bit first."""

    bits: Any
    shape: Any
    level: int
    row: int
    origin: int
    size: int


class Moves:
    """Has `neighbours`, `cut_corners` and `spacing`."""


class Terrain:
    """Has a `lattice`, `moves`, and `costs` that are laid out like the lattice's bits, or None."""


for _old_home in ("voxpath._kernels.lattice", "voxpath._kernels.terrain", "voxpath.moves"):
    sys.modules[_old_home] = sys.modules[__name__]


def _version_1(terrain: Any) -> dict[str, Any]:
    bits, (levels, height, width), level, row, origin, _ = terrain.lattice

    def without_border(values: Any) -> Any:
        body = values[origin : origin + levels * level].reshape(levels, -1, row)
        return body[:, :height, :width].reshape(levels, height, width)

    return {
        "passable": without_border(np.unpackbits(bits, bitorder="little").view(bool)),
        "cost": None if terrain.costs is None else without_border(terrain.costs),
        **{name: getattr(terrain.moves, name) for name in ("neighbours", "cut_corners", "spacing")},
    }
