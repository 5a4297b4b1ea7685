"""Opening one DICOM file with pydicom, and finding its attributes."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

import numpy as np
import pydicom
from pydicom import Dataset, uid

from voxpath.formats.faults import DAMAGED, Fault, naming_file

Numbers = tuple[float, ...]

# In the names of the kinds of file that must have pixels, unlike reports, contours and plans.
_IMAGE_KINDS = re.compile(r"Image Storage|RT Dose|^Segmentation|Parametric Map|Volume Storage")
_is_reading = ContextVar("is_reading", default=False)


class _WhileReading(type):
    def __subclasscheck__(cls, category: type) -> bool:
        return _is_reading.get()


class _WarningWhileReading(UserWarning, metaclass=_WhileReading):
    """To a filter, this is any warning that comes while this thread is inside `opened`.

    `warnings.catch_warnings` would hide those of other threads too, and is not safe among them.
    """


@contextmanager
def opened(file: Path, with_pixels: bool = False) -> Iterator[Dataset]:
    """Yield a file's attributes. pydicom parses each on first use, so use them inside the block.

    It warns of lapses that change no cell, such as a malformed UID, and those are not shown.
    """
    if not warnings.filters or warnings.filters[0][2] is not _WarningWhileReading:
        warnings.filterwarnings("ignore", category=_WarningWhileReading)
    token = _is_reading.set(True)
    try:
        with naming_file(str(file), DAMAGED):
            # Old files have no signature, and do not name their transfer syntax.
            dataset = pydicom.dcmread(file, stop_before_pixels=not with_pixels, force=True)
            if not dataset.file_meta.get("TransferSyntaxUID"):
                is_implicit, is_little = dataset.original_encoding
                explicit = uid.ExplicitVRLittleEndian if is_little else uid.ExplicitVRBigEndian
                syntax = uid.ImplicitVRLittleEndian if is_implicit else explicit
                dataset.file_meta.TransferSyntaxUID = syntax
            yield dataset
    finally:
        _is_reading.reset(token)


def is_image(dataset: Dataset) -> bool:
    """Tell an image from a report or the like, and refuse one that has lost its description."""
    if all(name in dataset for name in ("Rows", "Columns", "BitsAllocated")):
        return True
    kind = dataset.file_meta.get("MediaStorageSOPClassUID") or dataset.get("SOPClassUID")
    if not kind or not len(dataset) or _IMAGE_KINDS.search(kind.name):
        raise Fault(f"{DAMAGED}, or not DICOM: it describes no image")
    return False


def group_of(dataset: Dataset, index: int, sequence: str) -> Dataset:
    """Return what holds a group of a frame's attributes, such as PixelMeasuresSequence.

    An "enhanced" file has it for each frame, or once for all. Others have just its attributes.
    """
    if "PerFrameFunctionalGroupsSequence" in dataset or "SharedFunctionalGroupsSequence" in dataset:
        own = (dataset.get("PerFrameFunctionalGroupsSequence") or [])[index : index + 1]
        for groups in (*own, *(dataset.get("SharedFunctionalGroupsSequence") or [])):
            if items := groups.get(sequence):
                group: Dataset = items[0]
                return group
    return dataset


def numbers(dataset: Dataset, name: str, count: int = 1) -> Numbers:
    """Return an attribute if it is this many finite numbers, or else nothing."""
    try:
        found = np.array(dataset.get(name), float, ndmin=1)
    except (TypeError, ValueError):
        return ()
    return tuple(found.tolist()) if len(found) == count and np.isfinite(found).all() else ()
