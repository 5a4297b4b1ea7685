"""An array with named axes and coordinates, as xarray holds it and as Zarr and HDF5 store it."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxpath._limits import check_size
from voxpath._messages import written
from voxpath.formats.faults import Fault
from voxpath.formats.picking import SPACE, Choice, View, axis_letter, pick_array, stack_view
from voxpath.formats.volume import Volume
from voxpath.formats.volumes.packing import Packing, as_text
from voxpath.formats.volumes.rounding import roundest
from voxpath.formats.zarr_frame import frame_in
from voxpath.frame import Frame, ask_for_spacing, in_one_unit, in_world_order

_MOST_STRAY = 0.01  # of a cell, by which a coordinate may miss its place in an even row
_NOT_SPACE = re.compile(r"c|t|rgba?|(band|channel|frame|time|timepoint|wavelength)s?|.*_time")
_TIME_UNITS = re.compile(r"[mun]?s|((milli|micro|nano)?second|minute|hour|day)s?|.* since .*")


class Coordinate(NamedTuple):
    """Where the cells lie along one axis."""

    values: NDArray[Any]
    attributes: Mapping[str, Any]

    def unpacked(self) -> "Coordinate":
        return self._replace(values=np.asarray(Packing.of(self.attributes).unpacked(self.values)))

    @property
    def unit(self) -> str:
        return as_text(self.attributes.get("units") or self.attributes.get("unit") or "")

    @property
    def is_time(self) -> bool:
        return self.values.dtype.kind in "mM" or bool(_TIME_UNITS.fullmatch(self.unit))


def read_object(given: Any, choice: Choice) -> Volume:
    if hasattr(given, "data_vars"):  # a Dataset
        grids = {str(name): array for name, array in given.data_vars.items() if array.ndim >= 2}
        given = grids[pick_array(list(grids), choice.array)]
    dims = list(map(str, given.dims))
    coordinates = {
        str(dim): Coordinate(given[dim].values, given[dim].attrs)
        for dim in given.dims
        if dim in given.coords
    }
    view, frame = labelled(given.shape, given.dtype, dims, coordinates, given.attrs, choice.pick)
    check_size(view.shape, given.dtype.itemsize * (given.chunks is not None))
    files = tuple(filter(None, [given.encoding.get("source")]))
    return Volume(_values_of(given[view.index()]), frame, files=files)


def _values_of(given: Any) -> NDArray[Any]:
    """xarray keeps a packing in `attrs` until it has applied it, and then in `encoding`."""
    values, packing = given.values, Packing.of(given.attrs)
    if given.attrs.get("dtype") == "bool":
        return np.asarray(values, bool)
    applied = Packing.of(given.encoding)
    if values.dtype.kind != "f":
        return replace(packing, no_data=packing.no_data + applied.no_data).unpacked(values)
    if np.dtype(given.encoding.get("dtype", float)).kind in "iu":
        values = applied.without_noise(values)
    no_data = (math.nan, *packing.no_data)
    if (applied.scale, applied.offset) == (1, 0):
        no_data += applied.no_data
    return replace(packing, no_data=no_data).unpacked(values)


def labelled(
    shape: Sequence[int],
    dtype: np.dtype[Any],
    dims: list[str],
    coordinates: Mapping[str, Coordinate],
    attributes: Mapping[str, Any],
    pick: Mapping[str, int] | None,
) -> tuple[View, Frame]:
    """Return the volume that is meant, and its frame. A name in `dims` may be empty.

    The attribute `spacing` serves where coordinates lack.
    """
    times = {dim for dim, along in coordinates.items() if along.is_time}
    not_space = {
        letter
        for dim in dims
        if _NOT_SPACE.fullmatch(letter := axis_letter(dim))
        or (dim in times and letter not in SPACE)
    }
    view, letters = stack_view(shape, dtype, _letters(dims, not_space), pick, not_space)
    frame = _stated_frame(view, dims, view.kept(letters), dict(attributes))
    lengths = {
        dim: along.unpacked()
        for dim in view.kept(dims)
        if (along := coordinates.get(dim)) and along.values.dtype.kind in "iuf"
        if axis_letter(dim) not in not_space
    }
    return view, _placed(frame, lengths, view.shape) if lengths else frame


def _letters(dims: list[str], not_space: set[str]) -> list[str]:
    """Return x, y and z for the axes of space. Beside x and y, one with another name is z."""
    names = [axis_letter(dim) for dim in dims]
    others = [name for name in names if name not in ("x", "y", *not_space)]
    if {"x", "y"} <= set(names) and len(others) == 1:
        names[names.index(others[0])] = "z"
    return names


def _stated_frame(
    view: View, dims: list[str], letters: list[str], attributes: dict[str, Any]
) -> Frame:
    axes, frame = view.kept(dims), Frame.unnamed(len(letters))
    if sorted(letters) == sorted(frame.runs_along):
        frame = Frame.named(letters)
    frame = replace(frame, axes=tuple(axes)) if all(axes) else frame
    if (stated := attributes.get("spacing")) is not None:
        spacing = np.ravel(stated).tolist() * (1 if np.ndim(stated) else len(axes))
        spacing = view.kept(spacing) if len(spacing) == len(dims) else spacing
        attributes["spacing"] = spacing if len(spacing) == len(axes) else None
    frame = frame_in(attributes, frame)
    if stated is None or frame.spacing:
        return frame
    cause = "its attribute `spacing` is not a length for each axis"
    return replace(frame, spacing_needed=ask_for_spacing(cause))


def _placed(frame: Frame, coordinates: Mapping[str, Coordinate], shape: Sequence[int]) -> Frame:
    """An axis with no coordinate begins at 0, and keeps its spacing."""
    affine, spellings = np.diag([*frame.sides, 1.0]), {}
    for axis, name in enumerate(frame.axes):
        if along := coordinates.get(name):
            affine[axis, -1] = along.values[0]
            if len(along.values) > 1:
                affine[axis, axis] = _even_step(name, along.values)
            if along.unit:
                spellings[axis] = along.unit
    if any(spelling.lower().startswith("degree") for spelling in spellings.values()):
        raise Fault("its coordinates are in degrees, which are no lengths; project it first")
    if (converted := in_one_unit(list(spellings.values()) or [frame.unit or ""])) is None:
        raise Fault(f"the units of its coordinates do not fit: {', '.join(spellings.values())}")
    for axis, factor in zip(spellings, converted[0], strict=False):
        affine[axis] *= factor
    spacing, unit = tuple(np.abs(affine.diagonal()[:-1]).tolist()), converted[1]
    unknown = [
        at for at, name in enumerate(frame.axes) if name not in coordinates and shape[at] > 1
    ]
    refusal = None
    if unknown and not frame.spacing and (unit or set(spacing) != {1}):
        parts = [written([side]) for side in spacing]
        for axis in unknown:
            parts[axis] = frame.axes[axis].upper()
        cause = f"its coordinates give no length along {frame.axes[unknown[0]]}"
        refusal = ask_for_spacing(f"{cause}, and the rest in {unit}" if unit else cause, parts)
    placement = in_world_order(affine, frame.runs_along)
    return replace(frame, spacing=spacing, unit=unit, placement=placement, spacing_needed=refusal)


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
