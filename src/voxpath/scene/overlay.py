"""A second image, such as costs, seeds or a region, which must lie on the grid cell for cell."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from voxpath._messages import shape_text, with_unit, written
from voxpath.formats.faults import (
    COLOUR,
    ChannelNeeded,
    ChoiceNeeded,
    Fault,
    FileError,
    naming_file,
)
from voxpath.formats.reading import LayoutNeeded, read_one
from voxpath.formats.table import GEOTIFF
from voxpath.formats.volume import Box, LazyValues, Source, Volume, turned
from voxpath.frame import NANOMETRES, Frame, bearings, in_world_order

_MOST_SHIFT = 0.1  # of a cell; headers are rounded, and no resampling moves so little
_SUBJECTS = {"cost": "the costs", "seed": "the seeds", "region": "the region's cells"}


def overlaid_volume(
    source: Source, grid: Volume, noun: Literal["cost", "seed", "region"]
) -> Volume:
    """Return an image in the order of the grid's axes, left on disk where the format allows."""
    return unmasked(masked_overlay(source, grid, noun), noun)


def masked_overlay(source: Source, grid: Volume, noun: Literal["cost", "seed", "region"]) -> Volume:
    with _without_options(noun):
        image = read_one(source, role=noun)
    subject = _SUBJECTS[noun]
    with naming_file(image.source):
        if len(image.shape) != len(grid.shape):
            raise Fault(f"{subject} are {len(image.shape)}D, but the grid is {len(grid.shape)}D")
        _check_same_crs(image.frame, grid.frame, subject)
        image = replace(image, frame=_named_like(image.frame, grid.frame))
        order, flipped = _turn(image.frame, grid.frame)
        values = turned(image.values, order, flipped)
        if values.shape != grid.shape:
            is_reversed = values.shape == grid.shape[::-1]
            hint = f", which is the reverse; transpose {subject}" if is_reversed else ""
            raise Fault(
                f"{subject} have the shape {shape_text(values.shape)}, "
                f"but the grid has {shape_text(grid.shape)}{hint}"
            )
        # A user's spacing corrects the grid's file, and this image may agree with either.
        frames = (grid.frame, grid.stated_frame or grid.frame)
        misfits = [_misfit(image, order, flipped, frame, grid.shape) for frame in frames]
        if all(misfits):
            raise Fault(f"{subject} {misfits[0]}; resample them onto the grid")
    if noun == "cost" and values.dtype == bool:
        raise FileError(image.source, "holds open cells and rock, but costs must be numbers")
    return replace(image, values=values, frame=grid.frame)


def unmasked(image: Volume, noun: str) -> Volume:
    values = image.values
    if not isinstance(values, LazyValues):
        return replace(image, values=_unmasked(values, noun))
    dtype = _unmasked(np.ma.zeros(0, values.dtype), noun).dtype if values.has_mask else values.dtype
    read_box = partial(_read_box, values.read_box, noun)
    return replace(image, values=replace(values, dtype=dtype, read_box=read_box, has_mask=False))


def _unmasked(values: NDArray[Any], noun: str) -> NDArray[Any]:
    """A masked cost is rock, and any other masked value is 0."""
    if type(values) is np.ndarray or not np.ma.isMaskedArray(values):  # np.ma is slow to import
        return values
    if noun != "cost" or values.dtype == bool:
        return np.ma.filled(values, 0)
    return np.ma.filled(values.astype(np.result_type(values.dtype, np.float32)), np.inf)


def _check_same_crs(image: Frame, grid: Frame, subject: str) -> None:
    if not (image.crs and grid.crs) or image.crs == grid.crs:
        return
    if names := GEOTIFF.load().crs_difference(image.crs, grid.crs):
        raise Fault(
            f"{subject} are in {names[0]}, but the grid is in {names[1]}; "
            "project them onto the grid, as with gdalwarp"
        )


@contextmanager
def _without_options(noun: str) -> Iterator[None]:
    """Readers advise options such as `pick`, but those apply only to the grid."""
    try:
        yield
    except FileError as error:
        causes = {
            ChannelNeeded: COLOUR,
            ChoiceNeeded: f"holds several grids, but a {noun} file must hold one",
            LayoutNeeded: f"a {noun} file needs a header, as a .npy file has",
        }
        for kind, cause in causes.items():
            if isinstance(error.__cause__, kind):
                raise FileError(error.file, cause) from None
        raise


def _read_box(read_box: Callable[[Box], NDArray[Any]], noun: str, box: Box) -> NDArray[Any]:
    with _without_options(noun):  # a slice shows its colour only when it is read
        return _unmasked(read_box(box), noun)


def _named_like(image: Frame, grid: Frame) -> Frame:
    """Where no axis is called x, the first counts as x. Let axes of one name count alike."""
    if image.is_xyz_stated or grid.is_xyz_stated or set(image.axes) != set(grid.axes):
        return image
    runs_along = "".join(grid.runs_along[grid.axes.index(axis)] for axis in image.axes)
    placement = None if image.placement is None else in_world_order(image.placement, runs_along)
    return replace(image, runs_along=runs_along, placement=placement)


def _share_a_world(image: Frame, grid: Frame) -> bool:
    """Tell whether the image says where it lies, in coordinates that the grid has too."""
    # A NIfTI with neither form has only the place that nibabel makes up for it.
    is_made_up = any(at.nifti_forms and not at.is_anatomical for at in (image, grid))
    is_placed = image.placement is not None and image.spacing and grid.spacing and not is_made_up
    return bool(is_placed and _are_named_alike(image, grid)) and (
        image.is_anatomical == grid.is_anatomical
    )


def _have_the_same_forms(image: Frame, grid: Frame) -> bool:
    """Two such NIfTIs lie on each other, whichever form is meant."""
    pairs = list(zip(image.nifti_forms or (), grid.nifti_forms or (), strict=False))
    return bool(pairs) and all(np.array_equal(ours.affine, its.affine) for ours, its in pairs)


def _are_named_alike(image: Frame, grid: Frame) -> bool:
    return (image.is_xyz_stated and grid.is_xyz_stated) or set(image.axes) == set(grid.axes)


def _turn(image: Frame, grid: Frame) -> tuple[list[int], list[int]]:
    """Return the image's axis for each of the grid's, and those of them that run the other way."""
    if _share_a_world(image, grid):
        relative = bearings(np.linalg.inv(grid.affine) @ image.affine)
        order = np.argsort([axis for axis, _ in relative]).tolist()
        return order, [axis for axis, (_, rises) in enumerate(relative) if not rises]
    if _are_named_alike(image, grid):
        return [image.runs_along.index(axis) for axis in grid.runs_along], []
    return list(range(len(grid.axes))), []


def _misfit(
    image: Volume, order: list[int], flipped: list[int], grid: Frame, shape: tuple[int, ...]
) -> str | None:
    """Say how an image differs from the grid, once it is turned."""
    frame = image.frame
    if not (frame.spacing and grid.spacing):
        return None
    sizes = [NANOMETRES.get(at.unit or "") for at in (frame, grid)]
    factor = sizes[0] / sizes[1] if sizes[0] and sizes[1] else 1
    sides = np.multiply(frame.spacing, factor)[order]
    if (np.abs(sides / grid.spacing - 1) * np.subtract(shape, 1) > _MOST_SHIFT).any():
        return f"have the spacing {written(sides)}, but the grid has {written(grid.spacing)}"
    if not _share_a_world(frame, grid) or _have_the_same_forms(frame, grid):
        return None
    corners = np.array(list(itertools.product(*((0, side - 1) for side in shape))))
    own = corners[:, np.argsort(order)]
    own[:, flipped] = np.take(image.shape, flipped) - 1 - own[:, flipped]
    points = factor * frame.to_world(own)
    if np.abs(grid.to_index(points) - corners).max() <= _MOST_SHIFT:
        return None
    shift = np.linalg.norm(points - grid.to_world(corners), axis=1).max()
    return f"lie up to {with_unit(shift, grid.unit, 3)} away from the grid's cells"
