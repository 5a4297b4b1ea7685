"""The axes and geometry of an OME-Zarr image, from its group's `multiscales` attribute."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from voxpath._messages import written
from voxpath.formats.faults import Fault
from voxpath.formats.picking import SPACE, View, axis_letter
from voxpath.frame import Frame, ask_for_spacing, in_one_unit, in_world_order, usable_spacing


@dataclass(frozen=True)
class Multiscale:
    """One image at several resolutions. Each is an array, and is called a level."""

    multiscale: dict[str, Any]

    @classmethod
    def described_by(cls, attributes: Mapping[str, Any]) -> "Multiscale | None":
        multiscales = attributes.get("ome", attributes).get("multiscales")  # under "ome" from 0.5
        return cls(multiscales[0]) if multiscales else None

    @property
    def levels(self) -> dict[str, list[Any]]:
        """The path of each level, with its transforms in the order in which they apply."""
        shared = self.multiscale.get("coordinateTransformations", [])
        return {
            dataset["path"].strip("/"): [*dataset.get("coordinateTransformations", []), *shared]
            for dataset in self.multiscale["datasets"]
        }

    @property
    def finest_level(self) -> str:
        def cell_size(level: str) -> float:
            return abs(math.prod(math.prod(step.get("scale", [])) for step in self.levels[level]))

        return min(self.levels, key=cell_size)

    def axis_names(self, count: int) -> list[str]:
        """Return x, y or z for the axes of space, and a letter such as c or t for each other."""
        axes = self._axes(count)
        names = [axis_letter(_kind(axis)) for axis in axes]
        space = [at for at, name in enumerate(names) if name in (*SPACE, "space")]
        if len(space) not in (2, 3):
            listed = ", ".join(axis["name"] for axis in axes)
            raise Fault(f"the axes are {listed}, but a grid has two or three axes of space")
        given = [axes[at]["name"].lower() for at in space]
        usual = "zyx"[-len(space) :]
        for at, name in zip(space, given if set(given) == set(usual) else usual, strict=True):
            names[at] = name
        return names

    def frame(self, level: str, view: View, names: list[str]) -> Frame:
        """`names` are those of `axis_names`, but for one that the user keeps as the depth."""
        count = len(view.stored_shape)
        axes, runs_along = view.kept(self._axes(count)), "".join(view.kept(names))
        frame = Frame(tuple(axis["name"] for axis in axes), runs_along, is_xyz_stated=True)
        if not self.levels[level]:
            return frame
        placed = _composed(self.levels[level], count)
        is_space = [name in SPACE for name in view.kept(self.axis_names(count))]
        units = [axis.get("unit") or "" for axis in axes]
        width_unit = units[runs_along.index("x")]
        converted = in_one_unit(np.where(is_space, units, width_unit).tolist())
        if placed and converted:
            factors, unit = converted
            scale, shift = (np.multiply(view.kept(list(part)), factors) for part in placed)
            if (spacing := usable_spacing(np.abs(scale).tolist())) and np.isfinite(shift).all():
                affine = np.diag([*scale, 1.0])
                affine[:-1, -1] = np.where(is_space, shift, 0)
                placement = in_world_order(affine, runs_along)
                frame = replace(frame, spacing=spacing, unit=unit, placement=placement)
                if all(is_space) or (not unit and set(spacing) == {1}):
                    return frame
                parts = np.where(is_space, [written([side]) for side in spacing], "DEPTH").tolist()
                return replace(frame, spacing_needed=ask_for_spacing("the depth is unknown", parts))
        cause = "its transforms or units cannot be used"
        return replace(frame, spacing_needed=ask_for_spacing(cause))

    def _axes(self, count: int) -> list[dict[str, Any]]:
        # Before version 0.4 an axis was a bare name, and before 0.3 the names were fixed.
        system = self.multiscale.get("coordinateSystems", [self.multiscale])[0]
        axes = system.get("axes", "tczyx"[-count:])
        if len(axes) != count:
            raise Fault(f"its metadata name {len(axes)} axes, but the array has {count}")
        return [{"name": axis} if isinstance(axis, str) else axis for axis in axes]


def _kind(axis: dict[str, Any]) -> str:
    return str(axis["type" if axis.get("type") in ("space", "channel", "time") else "name"])


def _composed(transforms: list[Any], count: int) -> tuple[Any, Any] | None:
    """Return the one scale and shift that these come to, or None if one is of another kind."""
    scale, shift = np.ones(count), np.zeros(count)
    for transform in transforms:
        if len(transform.get("scale", ())) == count:
            scale, shift = scale * transform["scale"], shift * transform["scale"]
        elif len(transform.get("translation", ())) == count:
            shift = shift + transform["translation"]
        elif transform["type"] != "identity":
            return None
    return scale, shift
