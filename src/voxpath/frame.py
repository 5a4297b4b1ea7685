"""What a file says about its array: its axes, spacing and unit, and its place in the world."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxpath._messages import IN_WORDS, brief, option

# From a cell's indices and 1 to x, y, z and 1. In 2D there is no z, and it is 3 x 3.
Affine = NDArray[np.float64]
Spacing = tuple[float, ...]

# Headers with three decimals leave right angles this far out, which is a tenth of a degree.
_ROUNDED_COSINE = 2e-3

_OUR_AXIS_NAMES = ("i", "j", "k", "page", "row", "column")

_METRIC = {"k": 1e12, "": 1e9, "d": 1e8, "c": 1e7, "m": 1e6, "u": 1e3, "n": 1, "p": 1e-3}
_PREFIXES = ("kilo", "", "deci", "centi", "milli", "micro", "nano", "pico")
NANOMETRES = {f"{letter}m": size for letter, size in _METRIC.items()}
NANOMETRES |= {"foot": 3.048e8, "inch": 2.54e7, "\u00c5": 0.1}
NANOMETRES["US survey foot"] = 1200e9 / 3937
_SPELLINGS = {
    **{
        f"{prefix}{metre}": f"{letter}m"
        for prefix, letter in zip(_PREFIXES, _METRIC, strict=True)
        for metre in ("meter", "meters", "metre", "metres")
    },
    **dict.fromkeys(("micron", "microns", "\u00b5m", "\u03bcm"), "um"),
    **dict.fromkeys(("angstrom", "\u00e5"), "\u00c5"),
    **dict.fromkeys(("ft", "feet"), "foot"),
    **dict.fromkeys(("in", "inches"), "inch"),
    **dict.fromkeys(("pixel", "pixels"), ""),
}


class PlaceNeeded(ValueError):
    """A file puts its cells in two places, and the answer depends on which is meant."""


class Form(NamedTuple):
    """One of the two placements in a NIfTI header. Code 0 says that it is not to be used."""

    affine: Affine
    code: int


@dataclass(frozen=True, eq=False)
class Frame:
    """A reader fills this in once, and every output takes it from here. All is in index order."""

    axes: tuple[str, ...] = ("i", "j", "k")
    runs_along: str = "xyz"  # which of the image's x, y and z each index is
    is_xyz_stated: bool = False  # by the file or its format, and not just by our convention
    spacing: Spacing | None = None
    unit: str | None = None
    placement: Affine | None = None  # if the file gives an origin or a direction
    is_anatomical: bool = False  # the world's x, y and z then point right, anterior and superior
    nifti_forms: tuple[Form, Form] | None = None  # the qform and the sform
    spacing_needed: str | None = None  # why a grid is refused, unless the user gives its spacing
    place_needed: str | None = None  # why world coordinates are refused, though lengths are not
    plane_z: float = 0.0  # where a 2D image lies, for the outputs that must have a z
    is_z_up: bool = False  # as in a voxel model or a map; an anatomical frame need not say so
    crs: str | None = None  # a GeoTIFF's coordinate system as WKT, or "" if it names none

    @classmethod
    def unnamed(cls, axis_count: int) -> "Frame":
        """Return the frame of an array that says nothing about itself."""
        return cls(tuple("ijk"[:axis_count]), "xyz"[:axis_count])

    @classmethod
    def named(cls, letters: Sequence[str]) -> "Frame":
        """Return the frame of an array that calls its axes x, y and perhaps z, in any order."""
        return cls(tuple(letters), "".join(letters), is_xyz_stated=True)

    @property
    def is_flat(self) -> bool:
        return len(self.axes) == 2

    @property
    def sides(self) -> Spacing:
        """The spacing to search with."""
        return self.spacing or (1.0,) * len(self.axes)

    @property
    def affine(self) -> Affine:
        return self.plain_affine if self.placement is None else self.placement.copy()

    @property
    def plain_affine(self) -> Affine:
        """The affine of cells that begin at the origin and run along the world's axes."""
        return in_world_order(np.diag([*self.sides, 1.0]), self.runs_along)

    @property
    def is_unturned(self) -> bool:
        """Whether each index runs exactly along its axis of the world, and rises with it."""
        return np.allclose(
            self.affine[:-1, :-1] / self.sides, self.plain_affine[:-1, :-1] / self.sides
        )

    @cached_property
    def shear(self) -> tuple[float, ...] | None:
        """The cosine of the angle between each pair of axes, unless all are right angles."""
        if self.placement is None:
            return None
        pairs = itertools.combinations((self.placement[:-1, :-1] / sides_of(self.placement)).T, 2)
        cosines = [round(float(first @ second), 12) for first, second in pairs]
        cosines = [cosine if abs(cosine) > _ROUNDED_COSINE else 0.0 for cosine in cosines]
        return tuple(cosines) if any(cosines) else None

    @property
    def is_map(self) -> bool:
        """Whether this is a picture of the ground from above, with x and y of its own."""
        return self.is_z_up and self.axes == ("row", "column")

    @property
    def knows_up(self) -> bool:
        return self.is_z_up or self.is_anatomical

    @property
    def world_letters(self) -> tuple[str, ...]:
        """For each index, the x, y or z that it runs nearest to, if the file says."""
        if not self.is_xyz_stated:
            return ()
        return tuple("xyz"[axis] for axis, _ in bearings(self.affine))

    def axis_name(self, axis: int) -> str | None:
        """Return what the file calls an axis: its own word, or else x, y or z if it says which."""
        if self.axes[axis] in _OUR_AXIS_NAMES and self.world_letters:
            return self.world_letters[axis]
        return None if self.axes[axis] in ("i", "j", "k") else self.axes[axis]

    def axis_number(self, given: Any) -> Any:
        """Return the number of an axis that is given by name. Anything else stays as it is."""
        if not isinstance(given, str):
            return given
        if given.isdecimal():
            return int(given)
        for names in (self.axes, self.world_letters):
            if given.lower() in (lowered := [name.lower() for name in names]):
                return lowered.index(given.lower())
        known = ", ".join(
            f"{at} ({self.axis_name(at) or name})" for at, name in enumerate(self.axes)
        )
        raise ValueError(f"does not say which axis is {brief(given)}; its axes are {known}")

    def with_spacing(self, spacing: Spacing | None) -> "Frame":
        """Return the frame to work in, given a user's spacing, which is in the file's unit."""
        if spacing is None:
            return self if self.spacing or not self.unit else replace(self, unit=None)
        frame = replace(self, spacing=spacing, spacing_needed=None)
        if spacing == self.spacing or self.placement is None:
            return frame
        frame = replace(frame, placement=_resized(self.placement, spacing))
        if self.nifti_forms:
            first, second = (Form(_resized(at, spacing), code) for at, code in self.nifti_forms)
            frame = replace(frame, nifti_forms=(first, second))
        return frame

    def for_format(self, runs_along: str) -> tuple[list[int], "Frame"]:
        """Return how to transpose the array for a format whose indices run so, and its frame then.

        An array that does not say which axis is which keeps its order.
        """
        runs_along = runs_along.replace("z", "") if self.is_flat else runs_along
        if not self.is_xyz_stated or runs_along == self.runs_along:
            return list(range(len(self.axes))), self
        order = [self.runs_along.index(axis) for axis in runs_along]
        return order, replace(
            self,
            axes=tuple(self.axes[axis] for axis in order),
            runs_along=runs_along,
            spacing=self.spacing and tuple(self.spacing[axis] for axis in order),
            placement=None if self.placement is None else self.placement[:, [*order, -1]],
            nifti_forms=None,
        )

    def with_depth(self, axis: int) -> "Frame":
        """Return a 2D frame as that of a volume one cell deep, with z as this axis."""
        if not self.is_flat:
            return self

        def inserted(items: Sequence[Any], item: Any) -> tuple[Any, ...]:
            return (*items[:axis], item, *items[axis:])

        placement = np.insert(np.insert(self.affine, 2, 0, axis=0), axis, 0, axis=1)
        placement[2, [axis, 3]] = 1, self.plane_z
        return replace(
            self,
            axes=inserted(self.axes, "z"),
            runs_along="".join(inserted(self.runs_along, "z")),
            spacing=self.spacing and inserted(self.spacing, 1.0),
            placement=placement,
        )

    def without_depth(self) -> "Frame":
        """Return the frame of a 2D medical image, whose header gives it a third index too.

        It keeps its place in the world only if it lies in a plane of one z.
        """
        affine = self.affine
        is_level = bool(np.abs(affine[2, :2] / sides_of(affine)[:2]).max() < 1e-6)
        return replace(
            self,
            axes=self.axes[:2],
            runs_along=self.runs_along[:2],
            spacing=self.spacing and self.spacing[:2],
            placement=np.delete(np.delete(affine, 2, axis=0), 2, axis=1) if is_level else None,
            is_anatomical=self.is_anatomical and is_level,
            plane_z=float(affine[2, 3]) if is_level else 0.0,
        )

    def with_z(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """Give a list of points in the world a z, if they have none."""
        return np.insert(points, 2, self.plane_z, axis=1) if self.is_flat else points

    def check_place(self) -> None:
        if self.place_needed:
            raise PlaceNeeded(self.place_needed)

    def to_world(self, cells: Any) -> NDArray[np.float64]:
        self.check_place()
        return _apply(self.affine, cells, "cells")

    def written_point(self, cell: Any) -> str:
        """Write a cell's x, y and z as they would be typed, without noise far below its size."""
        decimals = 4 - math.floor(math.log10(min(self.sides)))
        return ",".join(f"{round(float(at), decimals) + 0.0:.12g}" for at in self.to_world(cell))

    def to_index(self, points: Any) -> NDArray[np.float64]:
        self.check_place()
        indices = _apply(np.linalg.inv(self.affine), points, "points")
        # A cell's centre comes back as whole numbers, in spite of rounding.
        return np.where(np.abs(indices - indices.round()) < 1e-6, indices.round() + 0.0, indices)


def in_world_order(affine: Affine, runs_along: str) -> Affine:
    """Turn an affine with a row for each index into one with rows for x, y and z."""
    return affine[[*map(runs_along.index, sorted(runs_along)), -1]]


def bearings(affine: Affine) -> list[tuple[int, bool]]:
    """For each index: the world's axis that it lies nearest, and whether both rise together.

    No two indices get the same axis, however the cells are tilted.
    """
    directions, indices = affine[:-1, :-1], range(len(affine) - 1)
    directions = directions / np.abs(directions).max(axis=0)
    nearest = max(
        itertools.permutations(indices), key=lambda axes: abs(directions[axes, indices].prod())
    )
    return [(axis, bool(directions[axis, index] > 0)) for index, axis in enumerate(nearest)]


def placed_at(origin: Any, frame: Frame) -> Frame:
    """Move a frame's first cell to this x, y and z."""
    affine = frame.affine
    affine[:-1, -1] = origin
    return replace(frame, placement=affine) if np.isfinite(affine).all() else frame


def sides_of(affine: Affine) -> NDArray[np.float64]:
    """Return how far one step along each index goes."""
    return np.asarray(np.linalg.norm(affine[:-1, :-1], axis=0))


def is_usable(affine: Affine) -> bool:
    """Tell whether an affine gives every cell a place of its own."""
    if affine.shape not in ((3, 3), (4, 4)) or not np.isfinite(affine).all():
        return False
    sides = sides_of(affine)
    return bool(sides.all() and abs(np.linalg.det(affine[:-1, :-1] / sides)) > 1e-6)


def ask_for_spacing(cause: str, example: Sequence[str] = ()) -> str:
    """Return the refusal of a file that gives only a part of its spacing, or a faulty one.

    >>> ask_for_spacing("the depth is unknown", ["DEPTH", "2", "2"])
    'the depth is unknown; give spacing=(DEPTH, 2, 2)'
    """
    in_python = f"({', '.join(example)})" if example else ""
    return f"{cause}; give {option('spacing', ','.join(example), in_python)}"


def usable_spacing(lengths: object) -> Spacing | None:
    """Return two or three lengths above 0, or None if the file's metadata are anything else."""
    if not isinstance(lengths, list | tuple) or len(lengths) not in (2, 3):
        return None
    if all(isinstance(length, int | float) and 0 < length < math.inf for length in lengths):
        return tuple(map(float, lengths))
    return None


def usual_unit(spelling: str) -> str:
    """Return the short name of a unit, which is empty if it is no length at all.

    >>> usual_unit("micrometer"), usual_unit("pixels"), usual_unit("parsec")
    ('um', '', 'parsec')
    """
    return _SPELLINGS.get(spelling.lower(), spelling)


def long_unit(unit: str) -> str:
    """Undo `usual_unit`, with the spelling that OME uses."""
    return next((name for name, short in _SPELLINGS.items() if short == unit != "inch"), unit)


def in_one_unit(spellings: Sequence[str]) -> tuple[list[float], str | None] | None:
    """Return what turns each of these units into the last, and its name; None if nothing can."""
    units = [usual_unit(spelling) for spelling in spellings]
    if len(set(units)) == 1:
        return [1.0] * len(units), units[-1] or None
    if not set(units) <= NANOMETRES.keys():
        return None
    return [NANOMETRES[unit] / NANOMETRES[units[-1]] for unit in units], units[-1]


def _resized(affine: Affine, spacing: Spacing) -> Affine:
    factors, count = np.ones(len(affine)), len(spacing)  # a 2D NIfTI's forms have a third axis
    factors[:count] = np.divide(spacing, sides_of(affine)[:count])
    return np.asarray(affine * factors)


def _apply(affine: NDArray[Any], given: Any, role: str) -> NDArray[np.float64]:
    try:
        points = np.asarray(given, float)
    except (TypeError, ValueError, OverflowError):
        points = np.empty(0)
    if points.shape[-1:] != (len(affine) - 1,):
        wanted = f"{IN_WORDS[len(affine) - 1]} numbers, or a sequence of such"
        raise ValueError(f"{role} must be {wanted}, not {brief(given)}")
    return np.asarray(points @ affine[:-1, :-1].T + affine[:-1, -1])
