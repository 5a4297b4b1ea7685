"""A DICOM series: a folder of slices, which is read lazily, or one file of many frames."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset

from voxpath._limits import check_size
from voxpath._messages import counted, option, shape_text
from voxpath.formats.faults import ChoiceNeeded, Fault
from voxpath.formats.picking import pick_array, view_of
from voxpath.formats.volume import Box, LazyValues, Volume
from voxpath.formats.volumes.dicom_files import is_image, numbers, opened
from voxpath.formats.volumes.dicom_segments import chosen_segment, with_blanks
from voxpath.formats.volumes.dicom_slices import Slice, slices_in
from voxpath.formats.volumes.dicom_stack import stacked
from voxpath.formats.volumes.dicom_values import frame_values, stored_frames
from voxpath.formats.volumes.folders import dicom_files
from voxpath.frame import Frame, usable_spacing
from voxpath.grid import boxes

_MOST_LISTED = 12


@dataclass
class _Series:
    uid: str
    number: str
    description: str
    is_label_map: bool
    segments: dict[int, str]  # the label of each, if this is a segmentation
    is_mosaic: bool = False
    slices: list[Slice] = field(default_factory=list)

    @classmethod
    def of(cls, uid: str, dataset: Dataset) -> "_Series":
        number = "".join(f"{number:.0f}" for number in numbers(dataset, "SeriesNumber"))
        description = str(dataset.get("SeriesDescription") or "")
        segments = {
            int(segment.SegmentNumber): str(segment.get("SegmentLabel", ""))
            for segment in dataset.get("SegmentSequence") or []
        }
        is_label_map = dataset.get("SegmentationType") == "LABELMAP"
        return cls(uid, number, description, is_label_map, segments)


def read(
    path: Path, array: str | int | None = None, pick: Mapping[str, int] | None = None
) -> Volume:
    series = _chosen_series(_all_series(dicom_files(path) if path.is_dir() else [path]), array)
    slices, pick, label = series.slices, dict(pick or {}), None
    if series.is_mosaic:
        raise Fault("each image is a mosaic of many slices; convert the series to NIfTI first")
    if series.is_label_map:
        label = chosen_segment(series.segments, pick.pop("segment")) if "segment" in pick else None
        slices = with_blanks(slices, None)
    elif series.segments:
        slices = with_blanks(slices, chosen_segment(series.segments, pick.pop("segment", None)))
    if len(slices) < 2:
        is_whole = path.is_dir() or series.segments
        advice = "it must be 3D" if is_whole else "give the folder that holds its series"
        raise Fault(f"the image is one slice ({shape_text(series.slices[0].size)}); {advice}")
    first = slices[0]
    if is_film := first.is_moment and not first.position:
        spacing = usable_spacing(first.pixel_spacing[::-1])
        frame = Frame(("i", "j"), "xy", is_xyz_stated=True, spacing=spacing, unit="mm")
    else:
        slices, frame = stacked(slices)
    dtype = np.result_type(*{one.dtype for one in slices})  # each has its own slope
    shape = (*first.size, len(slices))
    view = view_of((*shape, first.channels), dtype, "ijtc" if is_film else "ijkc", pick, is_film)
    places = tuple((one.file.absolute(), one.index) for one in slices)
    stack = _Stack(places, first.size, view.held[-1] or 0, dtype, label)
    values = LazyValues(
        str(path), shape, dtype, (*first.size, 1), stack.read, decodes_whole_chunks=True
    )
    if len({one.file for one in slices}) == len(slices):
        return Volume(values, frame)
    # All of a file's frames are decoded at once. There are its bytes, their pixels, and the stack.
    share = max(len(series.slices) / len(slices), 1)
    check_size(shape, (2 * first.channels * share + 1) * dtype.itemsize)
    if (moment := view.held[2]) is not None:
        return Volume(values[:, :, moment : moment + 1][..., 0], frame)
    return Volume(np.asarray(values), frame)


def _all_series(files: list[Path]) -> list[_Series]:
    by_uid: dict[str, _Series] = {}
    for file in files:
        with opened(file) as dataset:
            if is_image(dataset):
                if (uid := str(dataset.get("SeriesInstanceUID") or "")) not in by_uid:
                    by_uid[uid] = _Series.of(uid, dataset)
                by_uid[uid].slices += slices_in(file, dataset)
                by_uid[uid].is_mosaic |= "MOSAIC" in (dataset.get("ImageType") or "")
    if not by_uid:
        raise Fault("holds no DICOM image, but only such things as reports or contours")
    return list(by_uid.values())


def _chosen_series(found: list[_Series], wanted: str | int | None) -> _Series:
    """Series go by their numbers, as in a viewer, or by their UIDs if numbers repeat."""
    named = {series.number: series for series in found}
    if len(named) < len(found) or not all(named):
        named = {series.uid: series for series in found}
    names = sorted(named, key=lambda name: (len(name), name))
    if wanted is None and len(names) > 1:
        listed = "; ".join(_described(name, named[name]) for name in names[:_MOST_LISTED])
        more = "; ..." if len(names) > _MOST_LISTED else ""
        raise ChoiceNeeded(
            f"holds {len(names)} series ({listed}{more}); "
            f"pick one, as in {option('array', names[0], repr(names[0]))}"
        )
    return named[pick_array(names, wanted)]


def _described(name: str, series: _Series) -> str:
    size = counted(len(series.slices), "slice")
    return f"{name}: {series.description!r}, {size}" if series.description else f"{name}: {size}"


@dataclass(frozen=True)
class _Stack:
    places: tuple[tuple[Path, int | None], ...]  # each slice's file, and its index there if any
    size: tuple[int, int]
    channel: int
    dtype: np.dtype[Any]
    label: int | None  # the one segment that is wanted from a label map

    def read(self, box: Box) -> NDArray[Any]:
        columns, rows, slices = box
        check_size(self.size, 2 * self.dtype.itemsize)
        by_file = defaultdict(list)
        for at, (file, index) in enumerate(self.places[slices]):
            if index is not None:
                by_file[file].append((at, index))
        block = np.zeros(boxes.extent(box), self.dtype, order="F")
        for file, wanted in by_file.items():
            with opened(file, with_pixels=True) as dataset:
                frames = stored_frames(dataset)
                for at, index in wanted:
                    values = frame_values(dataset, index, frames[index, rows, columns])
                    block[:, :, at] = values[..., self.channel].T
        return block if self.label is None else (block == self.label).astype(self.dtype)
