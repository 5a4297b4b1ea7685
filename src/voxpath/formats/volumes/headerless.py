"""A file of bare values, whose shape and type the user gives. It is read lazily."""

import math
import re
from pathlib import Path

from voxpath._messages import shape_text
from voxpath.formats.faults import Fault
from voxpath.formats.picking import RawLayout, raw_example, view_of
from voxpath.formats.volume import Volume
from voxpath.formats.volumes.raw import raw_values
from voxpath.frame import Frame

_TYPES_BY_SIZE = {1: "uint8", 2: "uint16", 4: "float32", 8: "float64"}


def read(path: Path, raw: RawLayout) -> Volume:
    view = view_of(raw.shape, raw.dtype)
    _check_size(path.stat().st_size, raw)
    if raw.is_named:
        frame = Frame.named("zyx"[-len(raw.shape) :])
    else:
        _check_order(path.name, raw)
        frame = Frame.unnamed(len(raw.shape))
    return Volume(raw_values(path, 0, view, raw.dtype), frame)


def _check_size(size: int, raw: RawLayout) -> None:
    """The size is all that can show a wrong shape or type, so it must be exact."""
    cells = math.prod(raw.shape)
    needed = cells * raw.dtype.itemsize
    if size == needed:
        return
    if size % cells == 0 and size // cells in _TYPES_BY_SIZE:
        hint = f"a type such as {_TYPES_BY_SIZE[size // cells]} would fit"
    elif size < needed:
        hint = "the shape is wrong, or the file is cut short"
    else:
        hint = f"the shape is wrong, or the other {size - needed:,} bytes are a header"
    raise Fault(
        f"the file has {size:,} bytes, but {shape_text(raw.shape)} cells of {raw.dtype.name} "
        f"take {needed:,}; {hint}"
    )


def _check_order(name: str, raw: RawLayout) -> None:
    """Names such as foot_256x256x128.raw put the fastest axis first, and NumPy puts it last."""
    as_in_name = r"(?<!\d)0*" + r"\D{1,2}0*".join(map(str, raw.shape)) + r"(?!\d)"
    if raw.shape == raw.shape[::-1] or not re.search(as_in_name, name):
        return
    kind = raw.dtype.name if raw.dtype.isnative else raw.dtype.str
    first, last = (
        ",".join(f"{axis}={side}" for axis, side in zip("xyz", sides, strict=False)) + f":{kind}"
        for sides in (raw.shape, raw.shape[::-1])
    )
    raise Fault(
        "the sides are in the order of the file's name, which does not say which runs fastest; "
        f"give {raw_example(first)} if the width is first, as is usual, or else {raw_example(last)}"
    )
