"""A second image, such as costs or seeds, which must lie on the grid cell for cell."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath._messages import warn
from voxpath.formats.faults import (
    COLOUR,
    ChannelNeeded,
    ChoiceNeeded,
    Fault,
    FileError,
    naming_file,
    shape_text,
)
from voxpath.formats.frame import Frame, sides_of
from voxpath.formats.reading import LayoutNeeded, UnfitSpacing, read_one
from voxpath.formats.volume import Box, FilePath, LazyValues, Shape, Volume


def overlaid_volume(path: FilePath, volume: Volume, noun: str, as_labels: bool = False) -> Volume:
    """Return an image for a volume's cells. `noun` is what each of its values is, as in "cost"."""
    try:
        image = read_one(path, spacing=volume.frame.sides, as_labels=as_labels)
    except FileError as error:
        cause = error.__cause__
        if isinstance(cause, ChannelNeeded):
            fault = COLOUR
        elif isinstance(cause, ChoiceNeeded):
            fault = f"holds several grids, but a {noun} file must hold one"
        elif isinstance(cause, LayoutNeeded):
            fault = f"a {noun} file needs a header, as a .npy file has"
        elif isinstance(cause, UnfitSpacing):
            its, grids = (3, 2) if volume.frame.is_flat else (2, 3)
            fault = f"the {noun}s are {its}D, but the grid is {grids}D"
        else:
            raise
        raise FileError(f"{path}: {fault}") from None
    image = image.turned_like(volume.frame)
    with naming_file(image.source):
        if image.shape != volume.shape:
            is_reversed = image.shape == volume.shape[::-1]
            hint = f", which is the reverse; transpose the {noun}s" if is_reversed else ""
            raise Fault(
                f"the {noun}s have the shape {shape_text(image.shape)}, "
                f"but the grid has {shape_text(volume.shape)}{hint}"
            )
        doubt = _check_frames(image.frame, volume.frame, volume.shape, noun)
    if doubt:
        warn(f"{image.source}: {doubt}; the {noun}s are taken index for index")
    if isinstance(values := image.values, LazyValues):
        read_box = partial(_read_without_advice, values.read_box)
        return replace(image, values=replace(values, read_box=read_box))
    return image


def _read_without_advice(read_box: Callable[[Box], NDArray[Any]], box: Box) -> NDArray[Any]:
    """A slice shows its colour only when it is read, and no flag picks a second image's channel."""
    try:
        return read_box(box)
    except FileError as error:
        if not isinstance(error.__cause__, ChannelNeeded):
            raise
        raise FileError(str(error).replace(str(error.__cause__), COLOUR)) from None


def _check_frames(image: Frame, grid: Frame, shape: Shape, noun: str) -> str | None:
    """Refuse an image that is flipped or turned. Return a warning if it lies elsewhere."""
    if image.is_xyz_stated and grid.is_xyz_stated and image.runs_along != grid.runs_along:
        return f"its indices run along {image.runs_along}, but the grid's along {grid.runs_along}"
    if not (image.is_anatomical and grid.is_anatomical):
        return None
    corners = list(itertools.product(*((0, side - 1) for side in shape)))
    shift = np.linalg.norm(image.to_world(corners) - grid.to_world(corners), axis=1).max()
    if shift < sides_of(grid.affine).min() / 2:
        return None
    if image.orientation != grid.orientation:
        raise Fault(
            f"the {noun}s have the orientation {image.orientation}, but the grid has "
            f"{grid.orientation}; reorient one of them"
        )
    return f"its affine puts cells up to {shift:.3g} away from the grid's"
