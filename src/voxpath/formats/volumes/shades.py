"""What the formats of pictures share: their axes, and finding one shade in each pixel."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath.formats.faults import COLOUR, ChannelNeeded, Fault
from voxpath.formats.picking import pick_example, view_of
from voxpath.frame import Frame

COLOURS = 3


def picture_frame(axis_count: int) -> Frame:
    """Return the frame of one picture, or of a stack of them."""
    return Frame(("page", "row", "column")[-axis_count:], "zyx"[-axis_count:], is_xyz_stated=True)


def picked_channel(size: tuple[int, int], pick: Mapping[str, int] | None) -> int | None:
    """Refuse a picture with no cells or a channel that it cannot have, before it is decoded."""
    pick = pick or {}
    view_of((*size, COLOURS), np.dtype(np.uint8), "yxc", {"c": 0, **pick})
    return pick.get("c")


def channel_needed() -> ChannelNeeded:
    return ChannelNeeded(f"{COLOUR}, or pick a channel, as in {pick_example(['c'])}")


def one_channel(pixels: NDArray[Any], channel: int | None) -> NDArray[Any]:
    """Many programs save grey as three equal colours, and add an opacity that says nothing."""
    pixels = np.atleast_3d(pixels)
    if pixels.shape[2] in (2, 4):
        pixels, opacity = pixels[..., :-1], pixels[..., -1]
        if opacity.min() != opacity.max():
            raise Fault("parts of the image are transparent; save it as plain greyscale")
    if channel is None and (pixels[..., 1:] != pixels[..., :1]).any():
        raise channel_needed()
    is_picked = channel is not None and pixels.shape[2] == COLOURS
    return np.ascontiguousarray(pixels[..., channel if is_picked else 0])
