"""Finding the one volume that is meant, in a file of several arrays or of more than three axes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from voxpath._messages import option, shape_text
from voxpath.formats.faults import ChoiceNeeded, Fault
from voxpath.grid.boxes import Box, Shape

Pick: TypeAlias = Mapping[str, int | str] | str | None
Raw: TypeAlias = tuple[Sequence[int], DTypeLike] | str | None
T = TypeVar("T")

SPACE = ("x", "y", "z", "i", "j", "k")
_LETTERS = {"channel": "c", "ch": "c", "time": "t"}
FORMS = ("q", "s")
_MOST_LISTED = 20


class RawLayout(NamedTuple):
    """What a file with no header cannot say for itself."""

    shape: Shape
    dtype: np.dtype[Any]

    @classmethod
    def checked(cls, raw: Any) -> "RawLayout":
        """Read `"200,300,400:uint16"` or `((200, 300, 400), np.uint16)`."""
        try:
            shape, kind = raw.split(":") if isinstance(raw, str) else raw
            lengths = shape.split(",") if isinstance(shape, str) else map(str, shape)
            shape = tuple(map(int, lengths))
            dtype = np.dtype(kind.strip() if isinstance(kind, str) else kind)
            if len(shape) in (2, 3) and min(shape) > 0 and dtype.kind in "iuf" and kind is not None:
                return cls(shape, dtype)
        except (TypeError, ValueError, SyntaxError):  # NumPy parses some types as Python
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
        pairs = [re.fullmatch(r"\s*(\w+)\s*=\s*(\d{1,18}|[qs])\s*", part) for part in parts]
        picked = {axis_letter(pair[1]): pair[2] for pair in pairs if pair}
        form = picked.pop("form") if picked.get("form") in FORMS else None
        if len(picked) + bool(form) != len(parts) or not all(map(str.isdecimal, picked.values())):
            example = option("pick", "c=1,t=0", "{'c': 1, 't': 0}")
            raise ValueError(f"name each axis once, with an index from 0, as in {example}")
        indices = {name: int(index) for name, index in picked.items()}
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


def name_a_plane(names: Sequence[str]) -> bool:
    """Tell whether these axes are x and y, with at most a channel and a time beside them."""
    return len(set(names)) == len(names) and set("xy") <= set(names) <= set("xyct")


def pick_example(names: Sequence[str]) -> str:
    return option("pick", ",".join(f"{name}=0" for name in names), str(dict.fromkeys(names, 0)))


def raw_example() -> str:
    return option("raw", "200,300,400:uint16", "'200,300,400:uint16'")


def _picked(shape: Sequence[int], names: list[str], pick: Mapping[str, int]) -> dict[int, int]:
    held = {}
    for name, index in pick.items():
        if name in names and name not in SPACE:
            axis = names.index(name)
            if index >= shape[axis]:
                raise Fault(f"there is no {name}={index}; {name} goes from 0 to {shape[axis] - 1}")
            held[axis] = index
        elif name not in ("c", "t") or index:  # every image has a first channel and time point
            others = ", ".join(name for name in names if name and name not in SPACE) or "none"
            raise Fault(f"there is no {name}={index}; the axes for {option('pick')} here: {others}")
    return held
