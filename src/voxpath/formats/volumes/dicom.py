"""A DICOM series: a folder of slices, which is read lazily, or one file of many frames.

ITK decodes and rescales each file, and we stack them. Its own series reader would pass over a lost
slice, straighten a tilted stack, and cast every slice to the first one's type.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath._limits import check_size
from voxpath._messages import option, shape_text
from voxpath.formats.faults import DAMAGED, ChoiceNeeded, Fault, naming_file
from voxpath.formats.picking import pick_array, view_of
from voxpath.formats.volume import Box, LazyValues, Volume
from voxpath.formats.volumes.dicom_slices import dicom_header, is_image, slices_in, value_warning
from voxpath.formats.volumes.dicom_stack import stacked
from voxpath.formats.volumes.folders import dicom_files
from voxpath.formats.volumes.itk_files import Header, read_values
from voxpath.grid import boxes

_SERIES_UID, _SERIES_NUMBER, _DESCRIPTION = "0020|000e", "0020|0011", "0008|103e"
_MOST_LISTED = 12

Series = dict[Path, Header]


def read(
    path: Path, array: str | int | None = None, pick: Mapping[str, int] | None = None
) -> Volume:
    series = _chosen_series(_all_series(dicom_files(path) if path.is_dir() else [path]), array)
    slices = [one for file, header in series.items() for one in slices_in(file, header)]
    header = slices[0].header
    if len(slices) == 1:
        advice = "it must be 3D" if path.is_dir() else "give the folder that holds its series"
        raise Fault(f"the image is one slice ({shape_text(slices[0].size)}); {advice}")
    slices, frame = stacked(slices)
    dtype = np.result_type(*{its.dtype for its in series.values()})  # each has its own slope
    view = view_of((*header.size[:2], len(slices), header.channels), dtype, "ijkc", pick)
    places = tuple((one.file.absolute(), one.index) for one in slices)
    width, height, depth = view.shape
    stack = _Stack(places, (width, height), view.held[-1] or 0, dtype)
    values = LazyValues(
        str(path), view.shape, dtype, (width, height, 1), stack.read, decodes_whole_chunks=True
    )
    warnings = tuple(filter(None, [value_warning(slices[0])]))
    if len(series) == depth:
        return Volume(values, frame, warnings=warnings)
    # ITK decodes all of a file's frames at once. There are its copy, ours, and the stack.
    check_size(view.shape, (2 * header.channels + 1) * dtype.itemsize)
    return Volume(np.asarray(values), frame, warnings=warnings)


def _all_series(files: list[Path]) -> list[Series]:
    by_uid: dict[str, Series] = defaultdict(dict)
    for file in files:
        with naming_file(str(file), DAMAGED):
            if is_image(file):
                header = dicom_header(file)
                by_uid[header.tags.get(_SERIES_UID, "")][file] = header
    if not by_uid:
        raise Fault("holds no DICOM image, but only such things as reports or contours")
    return list(by_uid.values())


def _chosen_series(found: list[Series], wanted: str | int | None) -> Series:
    """Series go by their numbers, as in a viewer, or by their UIDs if numbers repeat."""
    for tag in (_SERIES_NUMBER, _SERIES_UID):
        named = {_tag_of(series, tag): series for series in found}
        if len(named) == len(found) and all(named):
            break
    names = sorted(named, key=lambda name: (len(name), name))
    if wanted is None and len(names) > 1:
        listed = "; ".join(_described(name, named[name]) for name in names[:_MOST_LISTED])
        more = "; ..." if len(names) > _MOST_LISTED else ""
        raise ChoiceNeeded(
            f"holds {len(names)} series ({listed}{more}); "
            f"pick one, as in {option('array', names[0], repr(names[0]))}"
        )
    return named[pick_array(names, wanted)]


def _tag_of(series: Series, tag: str) -> str:
    return next(iter(series.values())).tags.get(tag, "")


def _described(name: str, series: Series) -> str:
    description, count = _tag_of(series, _DESCRIPTION), sum(its.size[2] for its in series.values())
    size = f"{count} slices" if count > 1 else f"{count} slice"
    return f"{name}: {description!r}, {size}" if description else f"{name}: {size}"


@dataclass(frozen=True)
class _Stack:
    places: tuple[tuple[Path, int], ...]  # each slice's file, and its index there
    size: tuple[int, int]
    channel: int
    dtype: np.dtype[Any]

    def read(self, box: Box) -> NDArray[Any]:
        columns, rows, slices = box
        check_size(self.size, 2 * self.dtype.itemsize)
        by_file = defaultdict(list)
        for at, (file, index) in enumerate(self.places[slices]):
            by_file[file].append((at, index))
        block = np.empty(boxes.extent(box), self.dtype, order="F")
        for file, wanted in by_file.items():
            with naming_file(str(file), DAMAGED):
                decoded = read_values(file, "GDCM")
                frames = decoded.reshape(*self.size, -1, decoded.shape[-1])
                for at, index in wanted:
                    block[:, :, at] = frames[columns, rows, index, self.channel]
        return block
