"""An array with named axes and coordinates, as xarray holds it in memory and saves it in Zarr."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxpath._limits import check_size
from voxpath.formats.faults import Fault
from voxpath.formats.field_store import frame_in
from voxpath.formats.picking import Choice, View, axis_letter, name_a_plane, pick_array, view_of
from voxpath.formats.volume import Volume
from voxpath.formats.volumes.rounding import roundest
from voxpath.frame import Frame, in_one_unit, in_world_order

_MOST_STRAY = 0.01  # of a cell, by which a coordinate may miss its place in an even row


class Coordinate(NamedTuple):
    """Where the cells lie along one axis."""

    values: NDArray[Any]
    attributes: Mapping[str, Any]


def read_object(given: Any, choice: Choice) -> Volume:
    if hasattr(given, "data_vars"):  # a Dataset
        grids = {str(name): array for name, array in given.data_vars.items() if array.ndim >= 2}
        given = grids[pick_array(list(grids), choice.array)]
    dims = list(map(str, given.dims))
    view = labelled_view(given.shape, given.dtype, dims, choice.pick)
    coordinates = {
        str(dim): Coordinate(given[dim].values, given[dim].attrs)
        for dim in given.dims
        if dim in given.coords
    }
    frame, warnings = labelled_frame(view, dims, coordinates, given.attrs)
    check_size(view.shape, given.dtype.itemsize * (given.chunks is not None))
    files = tuple(filter(None, [given.encoding.get("source")]))
    return Volume(given[view.index()].values, frame, files=files, warnings=warnings)


def labelled_view(
    shape: Sequence[int], dtype: np.dtype[Any], dims: list[str], pick: Mapping[str, int] | None
) -> View:
    """`dims` has a name for each axis, which may be empty."""
    names = _letters(dims)
    # Three axes are a volume whatever their names, unless one of them is picked.
    is_flat = name_a_plane(names) and (len(shape) != 3 or bool(pick))
    return view_of(shape, dtype, names, pick, is_flat)


def labelled_frame(
    view: View,
    dims: list[str],
    coordinates: Mapping[str, Coordinate],
    attributes: Mapping[str, Any],
) -> tuple[Frame, tuple[str, ...]]:
    """Return the frame, and any warnings. The attribute `spacing` serves where coordinates lack."""
    axes, letters, attributes = view.kept(dims), view.kept(_letters(dims)), dict(attributes)
    warnings = tuple(
        f"the array has no depth; its axis {letter} is taken as the depth"
        for letter, length in zip(letters, view.shape, strict=True)
        if letter in ("c", "t") and length > 1
    )
    frame = Frame.unnamed(len(axes))
    if sorted(letters) == sorted(frame.runs_along):
        frame = Frame.named(letters)
    frame = replace(frame, axes=tuple(axes)) if all(axes) else frame
    if isinstance(spacing := attributes.get("spacing"), list | tuple | np.ndarray):
        spacing = np.ravel(spacing).tolist()
        spacing = view.kept(spacing) if len(spacing) == len(dims) else spacing
        attributes["spacing"] = spacing if len(spacing) == len(axes) else None
    frame = frame_in(attributes, frame)
    lengths = {
        name: along
        for name, letter in zip(axes, letters, strict=True)
        if (along := coordinates.get(name)) and along.values.dtype.kind in "iuf"
        if letter not in ("c", "t")
    }
    return (_placed(frame, lengths) if lengths else frame), warnings


def _letters(dims: list[str]) -> list[str]:
    """Return x, y and z for the axes of space. Beside x and y, one with another name is z."""
    names = [axis_letter(dim) for dim in dims]
    others = [name for name in names if name not in ("x", "y", "c", "t")]
    if {"x", "y"} <= set(names) and len(others) == 1 and others != ["band"]:
        names[names.index(others[0])] = "z"
    return names


def _placed(frame: Frame, coordinates: Mapping[str, Coordinate]) -> Frame:
    """An axis with no coordinate begins at 0, and keeps its spacing."""
    affine, spellings = np.diag([*frame.sides, 1.0]), {}
    for axis, name in enumerate(frame.axes):
        if along := coordinates.get(name):
            affine[axis, -1] = along.values[0]
            if len(along.values) > 1:
                affine[axis, axis] = _even_step(name, along.values)
            if unit := along.attributes.get("units") or along.attributes.get("unit"):
                spellings[axis] = str(unit)
    if any(spelling.lower().startswith("degree") for spelling in spellings.values()):
        raise Fault("its coordinates are in degrees, which are no lengths; project it first")
    if (converted := in_one_unit(list(spellings.values()) or [frame.unit or ""])) is None:
        raise Fault(f"the units of its coordinates do not fit: {', '.join(spellings.values())}")
    for axis, factor in zip(spellings, converted[0], strict=False):
        affine[axis] *= factor
    spacing = tuple(np.abs(affine.diagonal()[:-1]).tolist())
    placement = in_world_order(affine, frame.runs_along)
    return replace(frame, spacing=spacing, unit=converted[1], placement=placement)


def _even_step(name: str, values: NDArray[Any]) -> float:
    places = values.astype(float)
    step = float(places[-1] - places[0]) / (len(places) - 1)
    rounding = float(np.finfo(values.dtype if values.dtype.kind == "f" else float).eps)
    rounding *= 2 * float(np.abs(places).max())
    strays = np.abs(places - places[0] - step * np.arange(len(places)))
    if not (step and strays.max() <= _MOST_STRAY * abs(step) + rounding):
        gaps = np.diff(places)
        raise Fault(
            f"the coordinates of {name} are uneven, with steps from {gaps.min():g} to "
            f"{gaps.max():g}; resample it to even ones"
        )
    return roundest(step, rounding / (len(places) - 1))
