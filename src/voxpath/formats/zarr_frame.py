"""A frame as the attributes of a Zarr array: our own, which keep all of it, and OME's."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from voxpath.formats.faults import Fault
from voxpath.frame import Frame, is_usable, long_unit, usable_spacing


def ome_attribute(frame: Frame, array_path: str) -> dict[str, Any]:
    """OME-Zarr 0.5 has a scale and a shift, but no turn or flip."""
    unit = {"unit": long_unit(frame.unit)} if frame.unit else {}
    axes = [{"name": name, "type": "space", **unit} for name in dimension_names(frame)]
    transforms = [{"type": "scale", "scale": list(frame.sides)}]
    if frame.is_unturned:
        shift = [frame.affine["xyz".index(name), -1].item() for name in frame.runs_along]
        transforms.append({"type": "translation", "translation": shift})
    level = {"path": array_path, "coordinateTransformations": transforms}
    return {"version": "0.5", "multiscales": [{"axes": axes, "datasets": [level]}]}


def dimension_names(frame: Frame) -> list[str]:
    return list(frame.runs_along if frame.is_xyz_stated else frame.axes)


def attributes_of(frame: Frame) -> dict[str, Any]:
    attributes: dict[str, Any] = {"spacing": list(frame.sides)}
    if frame.unit:
        attributes["unit"] = frame.unit
    if frame.axes != Frame().axes or frame.is_xyz_stated:
        attributes["frame"] = {
            "axes": list(frame.axes),
            "runs_along": frame.runs_along,
            "xyz_stated": frame.is_xyz_stated,
            "affine": frame.affine.tolist(),
            "anatomical": frame.is_anatomical,
        }
        if frame.is_z_up and not frame.is_anatomical:
            attributes["frame"]["z_up"] = True
        if frame.crs is not None:
            attributes["frame"]["crs"] = frame.crs
    return attributes


def frame_in(attributes: Mapping[str, Any], frame: Frame) -> Frame:
    """Add what an array's attributes say. Any Zarr array may have `spacing` and `unit`."""
    unit, spacing = attributes.get("unit"), usable_spacing(attributes.get("spacing"))
    frame = replace(frame, spacing=spacing, unit=unit if isinstance(unit, str) else None)
    if "voxpath" not in attributes or not (stored := attributes.get("frame")):
        return frame
    affine = np.array(stored["affine"], float)
    count = len(frame.axes)
    if (
        (len(stored["axes"]), len(affine)) != (count, count + 1)
        or sorted(stored["runs_along"]) != [*"xyz"[:count]]
        or not is_usable(affine)
    ):
        raise Fault("its attribute `frame` is damaged")
    return replace(
        frame,
        axes=tuple(map(str, stored["axes"])),
        runs_along="".join(stored["runs_along"]),
        is_xyz_stated=bool(stored["xyz_stated"]),
        placement=affine,
        is_anatomical=bool(stored["anatomical"]),
        is_z_up=bool(stored.get("z_up")),
        crs=str(stored["crs"]) if "crs" in stored and count == 2 else None,
    )
