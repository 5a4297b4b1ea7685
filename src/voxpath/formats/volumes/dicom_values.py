"""The numbers that a DICOM file's pixels stand for, such as Hounsfield units or a dose."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset
from pydicom.pixels.processing import apply_color_lut, apply_modality_lut
from pydicom.pixels.utils import as_pixel_options

from voxpath.formats.faults import DAMAGED, Fault
from voxpath.formats.volumes.dicom_codecs import decoder_for
from voxpath.formats.volumes.dicom_files import group_of, numbers

_SCALING = "PixelValueTransformationSequence"


def channel_count(dataset: Dataset) -> int:
    return 3 if _has_palette(dataset) else int(dataset.get("SamplesPerPixel") or 1)


def value_type(dataset: Dataset, index: int) -> np.dtype[Any]:
    """Return a small type that holds whatever `frame_values` may give for this frame."""
    group = group_of(dataset, index, _SCALING)
    if _has_palette(dataset) or group.get("ModalityLUTSequence"):
        return np.dtype(np.uint16)
    kind = {0: "u", 1: "i", None: "f"}[dataset.get("PixelRepresentation")]
    stored = np.dtype(f"{kind}{max(dataset.BitsAllocated // 8, 1)}")
    slope, intercept = _slope_and_intercept(group)
    if (slope, intercept) == (1, 0):
        return stored
    if kind != "f" and slope.is_integer() and intercept.is_integer():
        span = 2 ** (dataset.get("BitsStored") or dataset.BitsAllocated)
        least = -span // 2 if kind == "i" else 0
        ends = [slope * value + intercept for value in (least, least + span - 1)]
        for dtype in (np.int16, np.int32):
            if np.iinfo(dtype).min <= min(ends) and max(ends) <= np.iinfo(dtype).max:
                return np.dtype(dtype)
    return np.dtype(np.float64)


def stored_frames(dataset: Dataset) -> NDArray[Any]:
    """Decode the pixels, by frame, row, column and sample."""
    if not any(f"{kind}PixelData" in dataset for kind in ("", "Float", "DoubleFloat")):
        raise Fault(f"{DAMAGED}: it has no pixels")
    for name, usual in (("SamplesPerPixel", 1), ("PhotometricInterpretation", "MONOCHROME2")):
        dataset.setdefault(name, usual)  # files from before DICOM 3 leave these out
    options = as_pixel_options(dataset)
    stored = decoder_for(dataset.file_meta.TransferSyntaxUID).as_array(dataset, **options)[0]
    frames = stored.reshape(-1, dataset.Rows, dataset.Columns, dataset.SamplesPerPixel)
    if len(frames) != (count := options["number_of_frames"]):
        raise Fault(f"it has the pixels of {len(frames)} frames, but describes {count}")
    return frames


def frame_values(dataset: Dataset, index: int, stored: NDArray[Any]) -> NDArray[Any]:
    """Turn some of one frame's stored pixels into values. MONOCHROME1 is only about display."""
    group = group_of(dataset, index, _SCALING)
    if _has_palette(dataset):
        return apply_color_lut(stored[..., 0], dataset)
    if group.get("ModalityLUTSequence"):
        return apply_modality_lut(stored.astype(np.int64), group)
    slope, intercept = _slope_and_intercept(group)
    if (slope, intercept) == (1, 0):
        return stored
    dtype = value_type(dataset, index)
    if dtype.kind == "i" and slope == 1 and abs(intercept) <= np.iinfo(dtype).max:
        # As in most CT. This is far quicker than by way of floats.
        return np.asarray(stored.astype(dtype) + int(intercept))
    return np.asarray(stored * np.float64(slope) + intercept)


def _has_palette(dataset: Dataset) -> bool:
    """A label map's palette only says how to show its labels."""
    is_palette = dataset.get("PhotometricInterpretation") == "PALETTE COLOR"
    return is_palette and "SegmentationType" not in dataset


def _slope_and_intercept(group: Dataset) -> tuple[float, float]:
    if dose_scale := _factor(group, "DoseGridScaling"):
        return dose_scale, 0.0
    return _factor(group, "RescaleSlope") or 1.0, _factor(group, "RescaleIntercept")


def _factor(group: Dataset, name: str) -> float:
    """Return 0 if the attribute is not given."""
    if group.get(name) in (None, ""):
        return 0.0
    if not (found := numbers(group, name)):
        raise Fault(f"its {name} is not a number: {group.get(name)!r:.80}")
    return found[0]
