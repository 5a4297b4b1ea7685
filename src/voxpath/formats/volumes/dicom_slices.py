"""What one DICOM file says about each slice in it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset

from voxpath._messages import written
from voxpath.formats.faults import DAMAGED, Fault
from voxpath.formats.volumes.dicom_files import Numbers, group_of, numbers
from voxpath.formats.volumes.dicom_values import channel_count, value_type

MOST_SLICES = 200_000  # far more than in any scan; describing each takes time and memory
# Frames that have one of these and no place are moments, or views from several angles.
_TIMES = ("FrameTime", "FrameTimeVector", "TimeSliceVector", "TimeSlotVector", "AngularViewVector")


@dataclass(frozen=True, eq=False)
class Slice:
    """Lengths are in mm, and the world is LPS. What the file does not say is empty."""

    file: Path
    index: int | None  # within the file; None for a blank slice that a segmentation leaves out
    name: str
    size: tuple[int, int]  # columns and rows
    channels: int
    dtype: np.dtype[Any]
    number: Numbers  # the file's, within its series
    segment: Numbers
    is_moment: bool
    position: Numbers  # of the first pixel's centre
    directions: Numbers  # along a row, and then down a column
    pixel_spacing: Numbers  # between rows, and then between columns
    stated_gap: Numbers  # only positions can confirm this or the thickness
    thickness: Numbers

    @property
    def normal(self) -> NDArray[Any]:
        normal = np.cross(self.directions[:3], self.directions[3:])
        if (length := np.linalg.norm(normal)) < 0.5:
            raise Fault(f"the directions of {self.name} make no sense ({written(self.directions)})")
        return np.asarray(normal / length)


def slices_in(file: Path, dataset: Dataset) -> list[Slice]:
    count = max(int(dataset.get("NumberOfFrames") or 1), 1)
    described = len(dataset.get("PerFrameFunctionalGroupsSequence") or [])
    if count > MOST_SLICES or 0 < described < count:
        raise Fault(f"{DAMAGED}: it claims {count:,} frames")
    slices = [_slice(file, dataset, index, count) for index in range(count)]
    first, last = (group_of(dataset, at, "PlanePositionSequence") for at in (0, count - 1))
    return _stepped(slices, dataset) if count > 1 and first is last else slices


def _slice(file: Path, dataset: Dataset, index: int, count: int) -> Slice:
    def found(sequence: str, name: str, length: int = 1) -> Numbers:
        group = group_of(dataset, index, sequence)
        return numbers(group, name, length) or numbers(dataset, name, length)

    def depth(name: str) -> Numbers:
        return tuple(abs(length) for length in found("PixelMeasuresSequence", name) if length)

    # A reconstructed SPECT volume gives its place as that of its detector.
    detectors = dataset.get("DetectorInformationSequence") if "SliceVector" in dataset else None
    detector = detectors[0] if detectors else Dataset()
    position = found("PlanePositionSequence", "ImagePositionPatient", 3)
    directions = found("PlaneOrientationSequence", "ImageOrientationPatient", 6)
    return Slice(
        file,
        index,
        name=f"frame {index + 1} of {file.name}" if count > 1 else file.name,
        size=(int(dataset.Columns), int(dataset.Rows)),
        channels=channel_count(dataset),
        dtype=value_type(dataset, index),
        number=numbers(dataset, "InstanceNumber"),
        segment=found("SegmentIdentificationSequence", "ReferencedSegmentNumber"),
        is_moment=count > 1 and any(name in dataset for name in _TIMES),
        position=position or numbers(detector, "ImagePositionPatient", 3),
        directions=directions or numbers(detector, "ImageOrientationPatient", 6),
        pixel_spacing=found("PixelMeasuresSequence", "PixelSpacing", 2),
        stated_gap=depth("SpacingBetweenSlices"),
        thickness=depth("SliceThickness"),
    )


def _stepped(slices: list[Slice], dataset: Dataset) -> list[Slice]:
    """Place the frames of a dose, a SPECT volume or the like: it gives the first and the gaps."""
    first, count = slices[0], len(slices)
    depths = np.array(numbers(dataset, "GridFrameOffsetVector", count))
    if not depths.size and (gap := numbers(dataset, "SpacingBetweenSlices")):  # it has a sign
        depths = gap[0] * np.array(numbers(dataset, "SliceVector", count) or range(count))
    if not (first.position and first.directions and depths.size):
        return [replace(one, position=()) for one in slices]
    positions = first.position + np.outer(depths - depths[0], first.normal)
    return [replace(one, position=tuple(at)) for one, at in zip(slices, positions, strict=True)]
