"""One TIFF: a stack of pages or a single image, read lazily."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np
import tifffile
from numpy.typing import NDArray

from voxpath._limits import check_size
from voxpath._messages import shape_text
from voxpath.formats.faults import COLOUR, DAMAGED, ChannelNeeded, ChoiceNeeded, Fault
from voxpath.formats.picking import AS_DEPTH, SPACE, depth_needed, pick_example, stack_view, view_of
from voxpath.formats.table import GEOTIFF
from voxpath.formats.volume import LazyValues, Values, Volume
from voxpath.formats.volumes.raw import raw_values
from voxpath.formats.volumes.shades import channel_needed, one_channel, picked_channel
from voxpath.formats.volumes.tiff_frame import read_frame
from voxpath.formats.volumes.tiff_pages import address_of, check_alike, paged_values
from voxpath.formats.volumes.tiff_values import Calibration, open_needed

_MOST_REAL_CHANNELS = 4  # so few pages are as likely to be stains or colours as slices
# ModelPixelScale, ModelTiepoint, ModelTransformation, GeoKeyDirectory and GDAL_NODATA
_MAP_TAGS = (33550, 33922, 34264, 34735, 42113)


def read(path: Path, pick: Mapping[str, int] | None = None, as_labels: bool = False) -> Volume:
    with tifffile.TiffFile(path) as tiff:
        # Counting walks the whole chain of pages, which is what finds most truncation.
        if not len(tiff.pages):
            raise Fault(DAMAGED)
        if not is_map(path, tiff):
            return _volume(path, tiff, dict(pick or {}), as_labels)
    return cast(Volume, GEOTIFF.load().read(path, pick))


def is_map(path: Path, tiff: tifffile.TiffFile) -> bool:
    """Tell whether GDAL would find a place on a map or no-data cells, in the file or beside it."""
    if any(tag in tiff.pages.first.tags for tag in _MAP_TAGS):
        return True
    if any(page.aspage().is_mask for page in tiff.pages[1:2]):
        return True
    beside = (".tfw", ".wld", f"{path.suffix.lower()}w", f"{path.suffix}.msk")
    if any(path.with_suffix(case).is_file() for end in beside for case in (end, end.upper())):
        return True
    notes = path.with_name(f"{path.name}.aux.xml")
    return notes.is_file() and bool(re.search(rb"<GeoTransform|<NoDataValue", notes.read_bytes()))


def _volume(path: Path, tiff: tifffile.TiffFile, pick: dict[str, int], as_labels: bool) -> Volume:
    images = [series for series in tiff.series if not series.keyframe.is_reduced] or tiff.series
    # Of a damaged ImageJ stack, tifffile may return just the first page.
    is_one_page = len(images) == 1 and images[0].size == images[0].keyframe.size
    if is_one_page and (claimed := (tiff.imagej_metadata or {}).get("images", 1)) > 1:
        raise Fault(f"cut short: it holds one of the {claimed:,} images that it claims")
    lacks_depth = AS_DEPTH in pick.values()
    images = _picked_images(images, pick)
    first, is_picture = images[0], len(images) == 1 and len(images[0].shape) == 2
    values: Values
    if len(images) > 1:
        values = _joined(path, images, pick)
    elif not pick and _is_colour_picture(first):
        values = _grey_in(first)
    elif is_picture and not as_labels and _is_painted(first):
        values = _shades_in(first, pick)
    else:
        values = _one_image(path, tiff, first, pick)
    if isinstance(values, LazyValues):
        values = Calibration.of(tiff).applied_to(values)
    pages = [page for page in first if page is not None] if first.is_multifile else []
    return Volume(
        values,
        read_frame(tiff, lacks_depth, len(values.shape) == 2, tiff.series.index(first)),
        files=tuple(sorted({page.parent.filehandle.path for page in pages})),
        open_needed=open_needed(first.keyframe),
    )


def _picked_images(
    images: list[tifffile.TiffPageSeries], pick: dict[str, int]
) -> list[tifffile.TiffPageSeries]:
    """Return one image, or the pages to stack. The axis `image` is taken out of `pick`."""
    are_pages = all(series.size == series.keyframe.size for series in images)
    kind, index = images[0].kind, pick.pop("image", None)
    if index is not None and index >= len(images):
        raise Fault(f"there is no image={index}; image goes from 0 to {len(images) - 1}")
    if index is not None and index != AS_DEPTH:
        return [images[index]]
    if len(images) == 1 or kind == "generic":
        return images
    if not are_pages:
        advice = f"pick one, counting from 0, as in {pick_example(['image'])}"
        raise ChoiceNeeded(f"holds {len(images)} separate images; {advice}")
    if index is None and kind != "shaped":
        raise depth_needed({"image": len(images)})
    return images


def _is_painted(series: tifffile.TiffPageSeries) -> bool:
    """Paint programs number a palette as they like. ImageJ and its kind only show data with one."""
    has_palette = series.keyframe.photometric == tifffile.PHOTOMETRIC.PALETTE
    return has_palette and series.kind in ("generic", "uniform")


def _shades_in(series: tifffile.TiffPageSeries, pick: Mapping[str, int]) -> NDArray[Any]:
    page = series.keyframe
    channel = picked_channel((page.imagelength, page.imagewidth), pick)
    address_of(page)  # refuses a file that is cut short
    check_size(page.shape, 8)
    palette = np.asarray(page.colormap).T  # of 16 bits, though some programs fill only 8
    palette = (palette >> 8 if palette.max() > 255 else palette).astype(np.uint8)
    return one_channel(palette.take(series.asarray(), axis=0), channel)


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
) -> LazyValues:
    names = _axis_names(series)
    if _has_colour_samples(series) and "c" not in pick and "s" not in pick:
        is_stack = series.size > series.keyframe.size
        raise channel_needed() if is_stack else ChannelNeeded(COLOUR)
    if sorted(names) == [*"cxy"] and "c" not in pick and _is_plain_stack(tiff, series):
        names[names.index("c")] = "z"
    not_space = set(names) - {"", *SPACE}
    view, _ = stack_view(series.shape, series.dtype, names, pick, not_space)
    if not series.is_multifile and series.dataoffset is not None:
        stored_type = series.dtype.newbyteorder(tiff.byteorder)
        return raw_values(path, series.dataoffset, view, stored_type)
    addresses = [address_of(page) for page in series if page is not None]
    if len(addresses) * series.keyframe.size != math.prod(series.shape):
        raise Fault(
            f"cut short: pages are missing from the {shape_text(series.shape)} cells it claims"
        )
    return paged_values(path, view, series.dtype, addresses, series.keyframe.size)


def _has_colour_samples(series: tifffile.TiffPageSeries) -> bool:
    # Unless told otherwise, tifffile saves an array of 3 or 4 pages as the planes of one page.
    planes = series.axes[-3:] == "SYX" and math.prod(series.shape[:-3]) == 1
    is_thin_stack = series.kind == "shaped" and (planes or series.axes[-3:] == "ZYX")
    return series.keyframe.samplesperpixel > 1 and not is_thin_stack


def _axis_names(series: tifffile.TiffPageSeries) -> list[str]:
    """Turn tifffile's letters into ours. Q and I are unknown axes, and S holds the samples."""
    samples = ("s" if "C" in series.axes else "c") if _has_colour_samples(series) else ""
    return [{"Q": "", "I": "", "S": samples}.get(axis, axis.lower()) for axis in series.axes]


def _is_plain_stack(tiff: tifffile.TiffFile, series: tifffile.TiffPageSeries) -> bool:
    """Tell slices that tifffile labelled as channels from real ones, which it saves alike."""
    is_deep = series.size > _MOST_REAL_CHANNELS * series.keyframe.size
    return _are_channels_by_default(tiff) and (is_deep or _has_depth(tiff))


def _are_channels_by_default(tiff: tifffile.TiffFile) -> bool:
    """Tell whether this may be a plain stack, which tifffile labels as channels unless told."""
    if description := tiff.ome_metadata:
        return "tifffile" in description and not re.search(r"<Channel [^>]*Name=", description)
    imagej = tiff.imagej_metadata or {}
    is_coloured = "LUTs" in imagej or imagej.get("mode") in ("composite", "color")
    return imagej.get("ImageJ") == "1.11a" and not is_coloured  # the version that it claims


def _has_depth(tiff: tifffile.TiffFile) -> bool:
    imagej, ome = tiff.imagej_metadata or {}, tiff.ome_metadata or ""
    return "spacing" in imagej or "PhysicalSizeZ=" in ome


def _joined(
    path: Path, images: Sequence[tifffile.TiffPageSeries], pick: Mapping[str, int]
) -> LazyValues:
    """Stack pages that were saved one by one, which tifffile takes for separate images."""
    first = images[0].keyframe
    for series in images:
        if series.keyframe.samplesperpixel > 1:
            raise Fault(COLOUR)
        check_alike(f"page {series.keyframe.index}", series.keyframe, f"page {first.index}", first)
    addresses = sorted(address_of(page) for series in images for page in series if page is not None)
    view = view_of((len(addresses), *first.shape), images[0].dtype, pick=pick)
    return paged_values(path, view, images[0].dtype, addresses, first.size)
