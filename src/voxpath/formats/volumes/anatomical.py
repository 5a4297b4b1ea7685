"""What DICOM, NRRD, MetaImage and SimpleITK's images share: their axes, and a place in the body."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from voxpath._messages import shape_text
from voxpath.formats.faults import Fault
from voxpath.formats.picking import SPACE, View, view_of
from voxpath.frame import Affine, Frame, is_usable, sides_of, usable_spacing

# In DICOM and ITK, x and y point left and posterior. Ours point right and anterior.
LPS_TO_RAS = np.diag([-1.0, -1.0, 1.0, 1.0])


def view_in_space(
    shape: Sequence[int], dtype: np.dtype[Any], names: Sequence[str], pick: Mapping[str, int] | None
) -> View:
    """Return the axes of space. Any other must be picked, and is never taken for the depth."""
    count = sum(name in SPACE for name in names)
    if count < 2:
        raise Fault(f"the image ({shape_text(shape)}) is {count}D in space; it must be 2D or 3D")
    return view_of(shape, dtype, names, pick, is_flat=count == 2)


def itk_axes(count: int) -> str:
    """Name the axes of an ITK image as it is stored: channels first, and time after space."""
    if count > 4:
        raise Fault(f"the image is {count}D; it must be 2D or 3D")
    return "c" + "ijkt"[:count]


def itk_affine(directions: ArrayLike, spacing: ArrayLike, origin: ArrayLike) -> Affine:
    """Return the affine to RAS, given a direction in LPS for each index, as a column."""
    # A direction that was rounded is not quite 1 long, and must not change the spacing.
    lengths = np.linalg.norm(np.asarray(directions), axis=0)
    steps = np.divide(directions, np.where(np.abs(lengths - 1) < 1e-3, lengths, 1)) * spacing
    affine, count = np.eye(4), min(len(steps), 3)
    affine[:count, :count], affine[:count, 3] = steps[:count, :count], np.asarray(origin)[:count]
    return np.asarray(LPS_TO_RAS @ affine)


def frame_of(
    affine: Affine, unit: str | None, has_spacing: bool = True, is_flat: bool = False
) -> Frame:
    """Return the frame of cells that this affine takes to RAS."""
    if not is_usable(affine):
        raise Fault("its spacing and directions do not give every cell a place of its own")
    # A length times a direction comes back a little off: 0.5 as 0.49999999999999994.
    spacing = usable_spacing([float(f"{side:.12g}") for side in sides_of(affine)])
    frame = Frame(
        is_xyz_stated=True,
        spacing=spacing if has_spacing else None,
        unit=unit,
        placement=affine + 0.0,  # no -0
        is_anatomical=True,
    )
    return frame.without_depth() if is_flat else frame
