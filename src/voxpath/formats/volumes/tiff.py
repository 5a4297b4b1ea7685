"""One TIFF: a stack of pages or a single image, read lazily."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray

from voxpath._limits import check_size
from voxpath._messages import shape_text
from voxpath.formats.faults import COLOUR, DAMAGED, ChannelNeeded, Fault
from voxpath.formats.picking import View, view_of
from voxpath.formats.volume import LazyValues, Volume
from voxpath.formats.volumes.raw import raw_values
from voxpath.formats.volumes.shades import channel_needed, one_channel
from voxpath.formats.volumes.tiff_frame import read_frame
from voxpath.formats.volumes.tiff_pages import address_of, check_alike, paged_values
from voxpath.formats.volumes.tiff_values import (
    Calibration,
    open_needed,
    palette_warnings,
    reversal_warnings,
)

_MEANINGS = {"t": "time points", "c": "channels"}
_MOST_REAL_CHANNELS = 7  # as many as ImageJ has colours for


def read(path: Path, pick: Mapping[str, int] | None = None, as_labels: bool = False) -> Volume:
    with tifffile.TiffFile(path) as tiff:
        # Counting walks the whole chain of pages, which is what finds most truncation.
        if not len(tiff.pages):
            raise Fault(DAMAGED)
        images = [series for series in tiff.series if not series.keyframe.is_reduced] or tiff.series
        # Of a damaged ImageJ stack, tifffile may return just the first page.
        is_one_page = len(images) == 1 and images[0].size == images[0].keyframe.size
        if is_one_page and (claimed := (tiff.imagej_metadata or {}).get("images", 1)) > 1:
            raise Fault(f"cut short: it holds one of the {claimed:,} images that it claims")
        reversal = reversal_warnings(images[0].keyframe)
        if len(images) == 1 and not pick and _is_colour_picture(images[0]):
            return Volume(_grey_in(images[0]), read_frame(tiff, is_flat=True), warnings=reversal)
        if len(images) == 1:
            values, warnings = _one_image(path, tiff, images[0], pick or {})
        else:
            values, warnings = _joined(path, images, pick or {})
        calibration, is_flat = Calibration.of(tiff), len(values.shape) == 2
        warnings += palette_warnings(images[0].keyframe) if is_flat and not as_labels else []
        return Volume(
            calibration.applied_to(values),
            read_frame(tiff, is_flat=is_flat),
            warnings=(*warnings, *reversal, *calibration.warnings),
            open_needed=open_needed(tiff.pages.first),
        )


def _is_colour_picture(series: tifffile.TiffPageSeries) -> bool:
    return sorted(series.axes) == [*"SXY"] and _has_colour_samples(series)


def _grey_in(series: tifffile.TiffPageSeries) -> NDArray[Any]:
    """Read the picture now, since only its values can tell whether it is grey."""
    page = series.keyframe
    is_rgb = page.photometric == tifffile.PHOTOMETRIC.RGB or page.is_jfif
    if page.samplesperpixel not in ((3, 4) if is_rgb else (2,)):
        raise ChannelNeeded(COLOUR)
    address_of(page)  # refuses a file that is cut short
    check_size(
        (page.imagelength, page.imagewidth), 2 * page.samplesperpixel * series.dtype.itemsize
    )
    return one_channel(np.moveaxis(series.asarray(), series.axes.index("S"), -1), None)


def _one_image(
    path: Path, tiff: tifffile.TiffFile, series: tifffile.TiffPageSeries, pick: Mapping[str, int]
) -> tuple[LazyValues, list[str]]:
    names = _axis_names(series)
    if _has_colour_samples(series) and "c" not in pick and "s" not in pick:
        is_stack = series.size > series.keyframe.size
        raise channel_needed() if is_stack else ChannelNeeded(COLOUR)
    view = view_of(series.shape, series.dtype, names, pick)
    warnings = list(filter(None, [_depth_warning(tiff, view, view.kept(names))]))
    if not series.is_multifile and series.dataoffset is not None:
        stored_type = series.dtype.newbyteorder(tiff.byteorder)
        return raw_values(path, series.dataoffset, view, stored_type), warnings
    addresses = [address_of(page) for page in series if page is not None]
    if len(addresses) * series.keyframe.size != math.prod(series.shape):
        raise Fault(
            f"cut short: pages are missing from the {shape_text(series.shape)} cells it claims"
        )
    return paged_values(path, view, series.dtype, addresses, series.keyframe.size), warnings


def _has_colour_samples(series: tifffile.TiffPageSeries) -> bool:
    # Unless told otherwise, tifffile saves an array of 3 or 4 pages as the planes of one page.
    planes = series.axes[-3:] == "SYX" and math.prod(series.shape[:-3]) == 1
    is_thin_stack = series.kind == "shaped" and (planes or series.axes[-3:] == "ZYX")
    return series.keyframe.samplesperpixel > 1 and not is_thin_stack


def _axis_names(series: tifffile.TiffPageSeries) -> list[str]:
    """Turn tifffile's letters into ours. Q and I are unknown axes, and S holds the samples."""
    samples = ("s" if "C" in series.axes else "c") if _has_colour_samples(series) else ""
    return [{"Q": "", "I": "", "S": samples}.get(axis, axis.lower()) for axis in series.axes]


def _depth_warning(tiff: tifffile.TiffFile, view: View, names: list[str]) -> str | None:
    """Return a warning if one of the axes is not one of space."""
    for name, length in zip(names, view.shape, strict=True):
        if name in ("", "x", "y", "z") or length == 1:
            continue
        if name == "c" and _are_channels_by_default(tiff):
            if length > _MOST_REAL_CHANNELS or _has_depth(tiff):
                continue
        elif name == "c" and (tiff.imagej_metadata or {}).get("mode") in ("composite", "color"):
            raise Fault(COLOUR)
        meaning = _MEANINGS.get(name, f"steps along the axis {name}")
        return f"the file has {length} {meaning} and no depth; they are taken as the depth"
    return None


def _are_channels_by_default(tiff: tifffile.TiffFile) -> bool:
    """Tell whether this may be a plain stack, which tifffile labels as channels unless told."""
    if description := tiff.ome_metadata:
        return "tifffile" in description and not re.search(r"<Channel [^>]*Name=", description)
    imagej = tiff.imagej_metadata or {}
    return imagej.get("ImageJ") == "1.11a" and "LUTs" not in imagej  # the version that it claims


def _has_depth(tiff: tifffile.TiffFile) -> bool:
    imagej, ome = tiff.imagej_metadata or {}, tiff.ome_metadata or ""
    return "spacing" in imagej or "PhysicalSizeZ=" in ome


def _joined(
    path: Path, images: Sequence[tifffile.TiffPageSeries], pick: Mapping[str, int]
) -> tuple[LazyValues, list[str]]:
    """Stack pages that were saved one by one, which tifffile takes for separate images."""
    first = images[0].keyframe
    for series in images:
        if series.keyframe.samplesperpixel > 1:
            raise Fault(COLOUR)
        check_alike(f"page {series.keyframe.index}", series.keyframe, f"page {first.index}", first)
        if series.kind != "generic" and series.size != first.size:
            raise Fault(f"holds {len(images)} separate images; save the one you want by itself")
    addresses = sorted(address_of(page) for series in images for page in series if page is not None)
    view = view_of((len(addresses), *first.shape), images[0].dtype, pick=pick)
    are_separate = images[0].kind not in ("generic", "shaped")
    warning = f"holds {len(images)} separate images, which are taken as the depth"
    warnings = [warning] if are_separate else []
    return paged_values(path, view, images[0].dtype, addresses, first.size), warnings
