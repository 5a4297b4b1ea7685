"""What a file says about its array: the axes, the size of a cell and its place in the world."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxpath.grid.moves import Spacing

Affine = NDArray[np.float64]  # 4 x 4, from a cell's indices and 1 to x, y, z and 1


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

    @property
    def sides(self) -> Spacing:
        """The spacing to search with."""
        return self.spacing or (1.0, 1.0, 1.0)

    @property
    def affine(self) -> Affine:
        return self.plain_affine if self.placement is None else self.placement.copy()

    @property
    def plain_affine(self) -> Affine:
        """The affine of cells that begin at the origin and run along the world's axes."""
        return np.diag([*self.sides, 1.0])[[*map(self.runs_along.index, "xyz"), 3]]

    @property
    def orientation(self) -> str:
        """The anatomical direction in which each index grows, such as RAS."""
        columns = self.affine[:3, :3].T
        nearest = np.abs(columns).argmax(axis=1)
        pairs = zip(columns, nearest, strict=True)
        return "".join(("RAS" if column[at] > 0 else "LPI")[at] for column, at in pairs)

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
        if not self.is_xyz_stated or runs_along == self.runs_along:
            return [0, 1, 2], self
        a, b, c = order = [self.runs_along.index(axis) for axis in runs_along]
        return order, replace(
            self,
            axes=tuple(self.axes[axis] for axis in order),
            runs_along=runs_along,
            spacing=self.spacing and (self.spacing[a], self.spacing[b], self.spacing[c]),
            placement=None if self.placement is None else self.placement[:, [*order, 3]],
            nifti_forms=None,
        )

    def to_world(self, cells: Any) -> NDArray[np.float64]:
        return _apply(self.affine, cells, "cells")

    def to_index(self, points: Any) -> NDArray[np.float64]:
        indices = _apply(np.linalg.inv(self.affine), points, "points")
        # A cell's centre comes back as whole numbers, in spite of rounding.
        return np.where(np.abs(indices - indices.round()) < 1e-6, indices.round() + 0.0, indices)


def placed_at(origin: Any, frame: Frame) -> Frame:
    """Move a frame's first cell to this x, y and z."""
    affine = frame.affine
    affine[:3, 3] = origin
    return replace(frame, placement=affine) if np.isfinite(affine).all() else frame


def sides_of(affine: Affine) -> NDArray[np.float64]:
    """Return how far one step along each index goes."""
    return np.asarray(np.linalg.norm(affine[:3, :3], axis=0))


def is_usable(affine: Affine) -> bool:
    """Tell whether an affine gives every cell a place of its own."""
    if affine.shape != (4, 4) or not np.isfinite(affine).all() or not sides_of(affine).all():
        return False
    return bool(abs(np.linalg.det(affine[:3, :3] / sides_of(affine))) > 1e-6)


def shear_doubt(affine: Affine) -> str | None:
    """Return a warning if the axes are not at right angles, as after a tilted CT gantry."""
    # The singular values bound how much the directions stretch any length.
    most, _, least = np.linalg.svd(affine[:3, :3] / sides_of(affine), compute_uv=False)
    if most - least < 2e-3:  # headers are rounded
        return None
    return (
        "the axes are sheared, and lengths ignore that: a true length may be up to "
        f"{most - 1:.1%} longer or {1 - least:.1%} shorter; resample the scan to avoid it"
    )


def usable_spacing(lengths: object) -> Spacing | None:
    """Return three lengths above 0, or None if the file's metadata are anything else."""
    match lengths:
        case [int() | float() as first, int() | float() as second, int() | float() as third]:
            if all(0 < length < math.inf for length in (first, second, third)):
                return float(first), float(second), float(third)
    return None


def written(lengths: Any, separator: str = ",") -> str:
    return separator.join(f"{length:.7g}" for length in lengths)


def _resized(affine: Affine, spacing: Spacing) -> Affine:
    return np.asarray(affine * [*np.divide(spacing, sides_of(affine)), 1.0])


def _apply(affine: NDArray[Any], given: Any, role: str) -> NDArray[np.float64]:
    try:
        points = np.asarray(given, float)
    except (TypeError, ValueError, OverflowError):
        points = np.empty(0)
    if points.shape[-1:] != (3,):
        raise ValueError(f"{role} must be three numbers, or a sequence of such, not {given!r:.80}")
    return np.asarray(points @ affine[:3, :3].T + affine[:3, 3])
