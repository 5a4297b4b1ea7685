"""A folder of TIFF slices in natural order, read lazily."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import tifffile

from voxpath._messages import option
from voxpath.formats.faults import DAMAGED, Fault, naming_file
from voxpath.formats.picking import view_of
from voxpath.formats.volume import Volume
from voxpath.formats.volumes.folders import TIFF_SUFFIXES, files_ending, links_among
from voxpath.formats.volumes.shades import channel_needed
from voxpath.formats.volumes.slice_names import in_order
from voxpath.formats.volumes.tiff import is_map
from voxpath.formats.volumes.tiff_frame import ome_sizes, read_frame
from voxpath.formats.volumes.tiff_pages import address_of, check_alike, paged_values
from voxpath.formats.volumes.tiff_values import Calibration, open_needed


def read(path: Path, pick: Mapping[str, int] | None = None) -> Volume:
    files, is_flat, unsettled = in_order(files_ending(path, TIFF_SUFFIXES), pick)
    addresses, first = [], None
    for file in files:
        with naming_file(str(file), DAMAGED), tifffile.TiffFile(file) as tiff:
            page, its_calibration = _only_page(tiff), Calibration.of(tiff)
            if is_map(file, tiff):
                raise Fault("is a GeoTIFF, and maps are not stacked; give this one file")
            if page.samplesperpixel > 1 and "c" not in unsettled:
                raise channel_needed()
            addresses.append(address_of(page))
            its_shades = _shades(page)
            if first is None:
                first, calibration, shades = page, its_calibration, its_shades
                frame = read_frame(tiff, is_slice=True, is_flat=is_flat)
                if not pick:
                    _check_only_depth(ome_sizes(tiff), page)
        check_alike(file.name, page, files[0].name, first)
        if its_calibration != calibration:
            raise Fault(f"ImageJ calibrates the values of {file.name} unlike {files[0].name}'s")
        if its_shades != shades:
            raise Fault(f"the values of {file.name} stand for other shades than {files[0].name}'s")
    dtype, names = np.dtype(page.dtype), ["", *page.axes.lower().replace("s", "c")]
    view = view_of((len(files), *page.shape), dtype, names, unsettled, is_flat)
    values = calibration.applied_to(paged_values(path, view, dtype, addresses, page.size))
    return Volume(values, frame, files=links_among(files), open_needed=open_needed(page))


def _shades(page: tifffile.TiffPage) -> tuple[int, bytes]:
    return page.photometric, b"" if page.colormap is None else page.colormap.tobytes()


def _check_only_depth(sizes: dict[str, str], page: tifffile.TiffPage) -> None:
    """OME may spread time points and channels over files whose names do not show it."""
    if int(sizes.get("SizeT", 1)) * int(sizes.get("SizeC", 1)) > page.samplesperpixel:
        raise Fault(
            "is part of an OME image with time points or channels; give this one file, which "
            f"stands for them all, and {option('pick')}"
        )


def _only_page(tiff: tifffile.TiffFile) -> tifffile.TiffPage:
    if not len(tiff.pages):
        raise Fault(DAMAGED)
    if any(not page.aspage().is_reduced for page in tiff.pages[1:]):
        raise Fault(f"holds {len(tiff.pages)} pages, but a slice in a folder must have one")
    return tiff.pages.first
