"""What a file says about its array: the axes, the size of a cell and its place in the world."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxpath._messages import option
from voxpath.grid.moves import Spacing

# From a cell's indices and 1 to x, y, z and 1. In 2D there is no z, and it is 3 x 3.
Affine = NDArray[np.float64]
COUNTS = {2: "two", 3: "three", 4: "four", 6: "six"}  # for messages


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
    spacing_doubt: str | None = None  # a warning, unless the user gives the spacing
    plane_z: float = 0.0  # where a 2D image lies, for the outputs that must have a z
    is_z_up: bool = False  # as in a voxel model; an anatomical frame need not say so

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
    def orientation(self) -> str:
        """The anatomical direction in which each index grows, such as RAS."""
        columns = self.affine[:-1, :-1].T
        nearest = np.abs(columns).argmax(axis=1)
        pairs = zip(columns, nearest, strict=True)
        return "".join(("RAS" if column[at] > 0 else "LPI")[at] for column, at in pairs)

    @property
    def knows_up(self) -> bool:
        return self.is_z_up or self.is_anatomical

    @property
    def bearings(self) -> list[tuple[int, bool]]:
        """For each index: the world's axis that it lies nearest, and whether both rise together.

        No two indices get the same axis, however the cells are tilted.
        """
        directions, indices = self.affine[:-1, :-1], range(len(self.axes))
        directions = directions / np.abs(directions).max(axis=0)
        nearest = max(
            itertools.permutations(indices),
            key=lambda axes: abs(directions[axes, indices].prod()),
        )
        return [(axis, bool(directions[axis, index] > 0)) for index, axis in enumerate(nearest)]

    def upright(self) -> tuple[tuple[int, ...], tuple[bool, ...]]:
        """Return the indices that run up, forwards and right, and whether each is the reverse.

        Forwards is towards the viewer, so down the page when seen from above. 2D has no up. Where
        z is not up, the file is a stack of pictures: y runs down each, and the first lies on top.
        An array that does not say which axis is which keeps its order.

        >>> Frame.named("xy").upright()
        ((1, 0), (False, False))
        >>> Frame(is_xyz_stated=True, is_z_up=True).upright()
        ((2, 1, 0), (False, True, False))
        """
        indices, bearings = range(len(self.axes)), self.bearings
        if not self.is_xyz_stated:
            return tuple(indices), (False,) * len(indices)
        order = sorted(indices, key=lambda index: -bearings[index][0])
        # Whether z runs up, y forwards, and x right. Neither set is a mirror image of the world.
        usual = (True, False, True) if self.knows_up else (False, True, True)
        pairs = zip(order, usual[-len(order) :], strict=True)
        reversals = [bearings[index][1] != rises for index, rises in pairs]
        if self.is_flat:  # a slice may be seen from either side, so keep the file's own
            reversals[-1] = False
        return tuple(order), tuple(reversals)

    def with_spacing(self, spacing: Spacing | None) -> "Frame":
        """Return the frame to work in, given a user's spacing, which is in the file's unit."""
        if spacing is None:
            return self if self.spacing or not self.unit else replace(self, unit=None)
        frame = replace(self, spacing=spacing, spacing_doubt=None)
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

    def to_world(self, cells: Any) -> NDArray[np.float64]:
        return _apply(self.affine, cells, "cells")

    def to_index(self, points: Any) -> NDArray[np.float64]:
        indices = _apply(np.linalg.inv(self.affine), points, "points")
        # A cell's centre comes back as whole numbers, in spite of rounding.
        return np.where(np.abs(indices - indices.round()) < 1e-6, indices.round() + 0.0, indices)


def in_world_order(affine: Affine, runs_along: str) -> Affine:
    """Turn an affine with a row for each index into one with rows for x, y and z."""
    return affine[[*map(runs_along.index, sorted(runs_along)), -1]]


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


def shear_doubt(affine: Affine) -> str | None:
    """Return a warning if the axes are not at right angles, as after a tilted CT gantry."""
    # The singular values bound how much the directions stretch any length.
    most, *_, least = np.linalg.svd(affine[:-1, :-1] / sides_of(affine), compute_uv=False)
    if most - least < 2e-3:  # headers are rounded
        return None
    return (
        "the axes are sheared, and lengths ignore that: a true length may be up to "
        f"{most - 1:.1%} longer or {1 - least:.1%} shorter; resample the scan to avoid it"
    )


def no_spacing_doubt(cause: str, example: Sequence[str] = ()) -> str:
    """Return the warning for a file whose spacing cannot be used.

    >>> no_spacing_doubt("the depth is unknown", ["DEPTH", "2", "2"])
    'the depth is unknown, so lengths count cells; give spacing=(DEPTH, 2, 2)'
    """
    in_python = f"({', '.join(example)})" if example else ""
    advice = option("spacing", ",".join(example), in_python)
    return f"{cause}, so lengths count cells; give {advice}"


def usable_spacing(lengths: object) -> Spacing | None:
    """Return two or three lengths above 0, or None if the file's metadata are anything else."""
    if not isinstance(lengths, list | tuple) or len(lengths) not in (2, 3):
        return None
    if all(isinstance(length, int | float) and 0 < length < math.inf for length in lengths):
        return tuple(map(float, lengths))
    return None


def written(lengths: Any, separator: str = ",") -> str:
    return separator.join(f"{length:.7g}" for length in lengths)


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
        wanted = f"{COUNTS[len(affine) - 1]} numbers, or a sequence of such"
        raise ValueError(f"{role} must be {wanted}, not {given!r:.80}")
    return np.asarray(points @ affine[:-1, :-1].T + affine[:-1, -1])
