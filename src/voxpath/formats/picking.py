"""Finding the one volume that is meant, in a file of several arrays or of more than three axes."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from voxpath._messages import option, shape_text
from voxpath.formats.faults import ChoiceNeeded, Fault
from voxpath.grid.boxes import Box, Shape

Pick: TypeAlias = Mapping[str, int | str] | str | None
Raw: TypeAlias = tuple[Sequence[int] | Mapping[str, int], DTypeLike] | str | None
T = TypeVar("T")

SPACE = ("x", "y", "z", "i", "j", "k")
_LETTERS = {"channel": "c", "ch": "c", "time": "t"}
FORMS = ("q", "s")
AS_DEPTH = -1  # in place of an index, for `t=:`, which keeps a whole axis as the depth
_MOST_LISTED = 20


class RawLayout(NamedTuple):
    """What a file with no header cannot say for itself."""

    shape: Shape
    dtype: np.dtype[Any]
    is_named: bool = False  # the sides were given as x, y and z; the shape is then z, y, x

    @classmethod
    def checked(cls, raw: Any) -> "RawLayout":
        """Read `"x=4,y=3:uint16"`, `({"x": 4, "y": 3}, np.uint16)`, or either with a bare shape."""
        try:
            sides, kind = raw.split(":") if isinstance(raw, str) else raw
            if isinstance(sides, Mapping):
                sides = [f"{name}={side}" for name, side in sides.items()]
            parts = sides.lower().split(",") if isinstance(sides, str) else list(map(str, sides))
            if is_named := any("=" in part for part in parts):
                named = {name.strip(): side for name, side in (part.split("=") for part in parts)}
                parts = [named[name] for name in "zyx"[-len(parts) :]] if len(parts) < 4 else []
            shape = tuple(map(int, parts))
            dtype = np.dtype(kind.strip() if isinstance(kind, str) else kind)
            if len(shape) in (2, 3) and min(shape) > 0 and dtype.kind in "iuf" and kind is not None:
                return cls(shape, dtype, is_named)
        except (KeyError, TypeError, ValueError, SyntaxError):  # NumPy parses types as Python
            pass
        wanted = "two or three sides and a type of number"
        raise ValueError(f"give {wanted}, as in {raw_example()}, not {raw!r:.80}")


@dataclass(frozen=True)
class Choice:
    """The part of a file that a user asked for."""

    dungeon: int | None = None
    array: str | int | None = None
    pick: dict[str, int] = field(default_factory=dict)
    raw: RawLayout | None = None
    form: str | None = None  # q or s: which of a NIfTI's two placements

    @classmethod
    def checked(cls, dungeon: Any, array: Any, pick: Any, raw: Any) -> "Choice":
        if dungeon is not None and not isinstance(dungeon, int | np.integer):
            raise ValueError(f"{option('dungeon')} takes a whole number from 1, not {dungeon!r}")
        text = pick
        if isinstance(pick, Mapping):
            text = ",".join(f"{name}={index}" for name, index in pick.items())
        parts = str(text).split(",") if text else []
        pairs = [re.fullmatch(r"\s*(\w+)\s*=\s*(\d{1,18}|[qs:])\s*", part) for part in parts]
        picked = {axis_letter(pair[1]): pair[2] for pair in pairs if pair}
        form = picked.pop("form") if picked.get("form") in FORMS else None
        if len(picked) + bool(form) != len(parts) or set(picked.values()) & set(FORMS):
            example = option("pick", "c=1,t=0", "{'c': 1, 't': 0}")
            raise ValueError(f"name each axis once, with an index from 0, as in {example}")
        indices = {name: AS_DEPTH if at == ":" else int(at) for name, at in picked.items()}
        layout = None if raw is None else RawLayout.checked(raw)
        return cls(None if dungeon is None else int(dungeon), array, indices, layout, form)


def axis_letter(name: str) -> str:
    return _LETTERS.get(name.lower(), name.lower())


def pick_array(names: list[str], wanted: str | int | None) -> str:
    """Return the name that is wanted, which may be left out if there is only one."""
    listed = ", ".join(names[:_MOST_LISTED]) + (", ..." if len(names) > _MOST_LISTED else "")
    if not names:
        raise Fault("holds no arrays")
    if wanted is None and len(names) > 1:
        raise ChoiceNeeded(
            f"holds {len(names)} arrays ({listed}); pick one with {option('array', 'NAME')}"
        )
    if wanted is not None and str(wanted) not in names:
        raise Fault(f"no array is called {str(wanted)!r}; {option('array')} takes one of: {listed}")
    return names[0] if wanted is None else str(wanted)


@dataclass(frozen=True)
class View:
    """Two or three axes of a stored array, with each of its others held at one index."""

    stored_shape: tuple[int, ...]
    held: tuple[int | None, ...]  # None for those that are kept

    @property
    def shape(self) -> Shape:
        return tuple(self.kept(self.stored_shape))

    def kept(self, for_each_axis: Sequence[T]) -> list[T]:
        return [item for item, at in zip(for_each_axis, self.held, strict=True) if at is None]

    def index(self, box: Box = ()) -> tuple[int | slice, ...]:
        """Return what takes a box of the view out of the stored array; by default, all of it."""
        parts = iter(box)
        return tuple(next(parts, slice(None)) if at is None else at for at in self.held)


def view_of(
    shape: Sequence[int],
    dtype: np.dtype[Any],
    names: Sequence[str] | None = None,
    pick: Mapping[str, int] | None = None,
    is_flat: bool = False,
) -> View:
    """Hold the axes that are picked, drop spare ones of length 1, and check those that remain.

    `names` are single letters, such as z or c, and empty where the file does not say. Three axes
    stay three even if one is a single cell long, unless the file is known to be flat.
    """
    shape, names = tuple(map(int, shape)), list(names or [""] * len(shape))
    if min(shape, default=1) < 1:
        raise Fault(f"the array has no cells ({shape_text(shape)})")
    if dtype.kind not in "biuf":
        raise Fault(f"the values are of type {dtype}; they must be bool, integer or float")
    held, most = _picked(shape, names, pick or {}), 2 if is_flat else 3
    spare = [axis for axis, name in enumerate(names) if name not in SPACE]
    for axis in sorted(spare, key=lambda axis: not names[axis]):  # the unnamed go last
        if shape[axis] == 1 and len(shape) - len(held) > most:
            held.setdefault(axis, 0)
    left = [axis for axis in range(len(shape)) if axis not in held]
    if 2 <= len(left) <= most:
        return View(shape, tuple(map(held.get, range(len(shape)))))
    fault = f"the image is {len(left)}D ({shape_text(shape[axis] for axis in left) or 'one value'})"
    open_to_pick = [names[axis] for axis in spare if axis in left and names[axis]]
    if len(left) < 2 or not open_to_pick:
        raise Fault(f"{fault}; it must be 2D or 3D")
    axes = ", ".join(names[axis] or "?" for axis in left)
    advice = f"pick one {'image' if is_flat else 'volume'}, as in {pick_example(open_to_pick)}"
    raise ChoiceNeeded(f"{fault}, with the axes {axes}; {advice}")


def stack_view(
    shape: Sequence[int],
    dtype: np.dtype[Any],
    names: Sequence[str],
    pick: Mapping[str, int] | None,
    not_space: Collection[str],
) -> tuple[View, list[str]]:
    """Like `view_of`, but the axes in `not_space` are never the depth, unless `pick` says so.

    Also return the names, in which an axis that is kept as the depth has become z.
    """
    names, pick = list(names), dict(pick or {})
    is_one_deep = "z" in names and shape[names.index("z")] == 1
    lacks_depth = is_one_deep or sum(name not in not_space for name in names) == 2
    candidates = [name for name in names if name in not_space and lacks_depth]
    if depth := next((name for name in candidates if pick.get(name) == AS_DEPTH), None):
        names = [{"z": "flat" if is_one_deep else "z", depth: "z"}.get(at, at) for at in names]
        del pick[depth]
        return view_of(shape, dtype, names, pick), names
    try:
        return view_of(shape, dtype, names, pick, lacks_depth and not is_one_deep), names
    except ChoiceNeeded:
        lengths = {name: shape[names.index(name)] for name in candidates if name not in pick}
        if several := {name: length for name, length in lengths.items() if length > 1}:
            raise depth_needed(several) from None
        raise


def depth_needed(lengths: Mapping[str, int]) -> ChoiceNeeded:
    """Return the refusal of a stack that has these axes, such as t, where its depth would be."""
    meanings = {"t": "time points", "c": "channels", "image": "separate images"}
    found = [f"{count} {meanings.get(name, f'steps of {name}')}" for name, count in lengths.items()]
    deepest = max(lengths, key=lambda name: lengths[name])
    keep = ",".join(f"{name}={':' if name == deepest else 0}" for name in lengths)
    return ChoiceNeeded(
        f"holds {' and '.join(found)}, and no depth; pick one image, counting from 0, as in "
        f"{pick_example(list(lengths))}, or if {deepest} is really the depth, give "
        f"{option('pick', keep, repr(keep))}"
    )


def pick_example(names: Sequence[str]) -> str:
    return option("pick", ",".join(f"{name}=0" for name in names), str(dict.fromkeys(names, 0)))


def raw_example(layout: str = "x=400,y=300,z=200:uint16") -> str:
    return option("raw", repr(layout) if ">" in layout or "<" in layout else layout, repr(layout))


def _picked(shape: Sequence[int], names: list[str], pick: Mapping[str, int]) -> dict[int, int]:
    held = {}
    for name, index in pick.items():
        if index == AS_DEPTH:
            raise Fault(f"{name}=: applies only where {name} stands in place of the depth")
        if name in names and name not in SPACE:
            axis = names.index(name)
            if index >= shape[axis]:
                raise Fault(f"there is no {name}={index}; {name} goes from 0 to {shape[axis] - 1}")
            held[axis] = index
        elif name not in ("c", "t") or index:  # every image has a first channel and time point
            others = ", ".join(name for name in names if name and name not in SPACE) or "none"
            raise Fault(f"there is no {name}={index}; the axes for {option('pick')} here: {others}")
    return held
