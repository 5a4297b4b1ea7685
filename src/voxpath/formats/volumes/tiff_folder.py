"""A folder of TIFF slices in natural order, read lazily."""

from pathlib import Path

import numpy as np
import tifffile

from voxpath.formats.faults import COLOUR, DAMAGED, Fault, naming_file
from voxpath.formats.picking import view_of
from voxpath.formats.volume import Volume
from voxpath.formats.volumes.folders import TIFF_SUFFIXES, files_ending
from voxpath.formats.volumes.slice_names import in_order
from voxpath.formats.volumes.tiff_frame import read_frame
from voxpath.formats.volumes.tiff_pages import address_of, check_alike, paged_values
from voxpath.formats.volumes.tiff_values import Calibration, open_needed, reversal_warnings


def read(path: Path) -> Volume:
    files, warnings = in_order(files_ending(path, TIFF_SUFFIXES))
    addresses, first = [], None
    for file in files:
        with naming_file(str(file), DAMAGED), tifffile.TiffFile(file) as tiff:
            page, its_calibration = _only_page(tiff), Calibration.of(tiff)
            addresses.append(address_of(page))
            warnings += [warning for warning in reversal_warnings(page) if warning not in warnings]
            if first is None:
                first, frame, calibration = page, read_frame(tiff, is_slice=True), its_calibration
        check_alike(file.name, page, files[0].name, first)
        if its_calibration != calibration:
            raise Fault(f"ImageJ calibrates the values of {file.name} unlike {files[0].name}'s")
    dtype = np.dtype(page.dtype)
    stored = paged_values(
        path, view_of((len(files), *page.shape), dtype), dtype, addresses, page.size
    )
    return Volume(
        calibration.applied_to(stored),
        frame,
        warnings=(*warnings, *calibration.warnings),
        open_needed=open_needed(page),
    )


def _only_page(tiff: tifffile.TiffFile) -> tifffile.TiffPage:
    if not len(tiff.pages):
        raise Fault(DAMAGED)
    if any(not page.aspage().is_reduced for page in tiff.pages[1:]):
        raise Fault(f"holds {len(tiff.pages)} pages, but a slice in a folder must have one")
    if tiff.pages.first.samplesperpixel > 1:
        raise Fault(COLOUR)
    return tiff.pages.first
