"""What one DICOM file says about each slice in it."""

import mmap
import re
import struct
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from voxpath.formats.faults import Fault
from voxpath.formats.volumes.itk_files import Header, read_header

Numbers = tuple[float, ...]

# Tags, as ITK writes them.
_POSITION, _DIRECTIONS, _PIXEL_SPACING = "0020|0032", "0020|0037", "0028|0030"
_INTERCEPT, _SLOPE = "0028|1052", "0028|1053"
_IMAGE_TYPE, _SLICE_GAP, _DOSE_OFFSETS = "0008|0008", "0018|0088", "3004|000c"
_CLASS, _PHOTOMETRIC, _DOSE_SCALE = "0008|0016", "0028|0004", "3004|000e"
_THICKNESS, _PIXELS = "0018|0050", "7fe0|0010"
# Tag 5200|9229 or 5200|9230, perhaps its type, a length, and the mark that begins an item.
_GROUPS_BEGIN = re.compile(rb"(?s)\x00\x52[\x29\x30]\x92(SQ\0\0)?....\xfe\xff\x00\xe0")
# In an "enhanced" file each lies in a sequence of its own, once or else once a frame.
_SEQUENCE_OF = {
    _POSITION: "0020|9113",
    _DIRECTIONS: "0020|9116",
    _PIXEL_SPACING: "0028|9110",
    _INTERCEPT: "0028|9145",
    _SLOPE: "0028|9145",
}
# The classes of indexes, reports, display settings, raw data, documents, contours and plans.
_NOT_AN_IMAGE = re.compile(
    rb"1\.2\.840\.10008\.(1\.3\.10|5\.1\.4\.1\.1\.((88|11|104)\.[\d.]+|66(\.[123])?|481\.[3-9]))"
    rb"(?![\d.])"
)
# Enhanced CT, MR, PET, 3D X-ray and tomosynthesis, in which ITK finds a slope inside a sequence.
_RESCALED_CLASSES = {
    f"1.2.840.10008.5.1.4.1.1.{ending}"
    for ending in ("2.1", "2.2", "4.1", "4.4", "130", "128.1", "13.1.1", "13.1.3")
}
_CLASS_WITHIN = 256  # bytes from the start of the file


@dataclass(frozen=True, eq=False)
class Slice:
    """Lengths are in mm, and the world is LPS. What the file does not say is empty."""

    file: Path
    index: int  # within the file
    header: Header
    position: Numbers  # of the first pixel's centre
    directions: Numbers  # along a row, and then down a column
    pixel_spacing: Numbers  # between rows, and then between columns

    @property
    def name(self) -> str:
        has_frames = self.header.size[2] > 1
        return f"frame {self.index + 1} of {self.file.name}" if has_frames else self.file.name

    @property
    def size(self) -> tuple[int, ...]:
        return self.header.size[:2]

    @property
    def stated_gaps(self) -> Numbers:
        """What the file gives as the gap and the thickness. Only positions can confirm either."""
        tags = (self.header.tags.get(tag, "") for tag in (_SLICE_GAP, _THICKNESS))
        return tuple(abs(number) for text in tags for number in _numbers(text) if number)


def is_image(file: Path) -> bool:
    with file.open("rb") as stream:
        return not _NOT_AN_IMAGE.search(stream.read(_CLASS_WITHIN))


def dicom_header(file: Path) -> Header:
    header = read_header(file, "GDCM")
    return replace(header, size=(*header.size, 1)[:3])


def slices_in(file: Path, header: Header) -> list[Slice]:
    if "MOSAIC" in header.tags.get(_IMAGE_TYPE, ""):
        raise Fault(f"{file.name} is a mosaic of many slices; convert it to NIfTI first")
    count, nested = header.size[2], _nested_tags(file)
    if len(set(nested[_SLOPE])) > 1 or len(set(nested[_INTERCEPT])) > 1:
        raise Fault(
            f"the frames of {file.name} differ in rescale slope or intercept, and ITK would "
            "apply only the first; convert it to NIfTI first"
        )

    def for_each_slice(tag: str, length: int) -> list[Numbers]:
        found = nested[tag] or [_numbers(header.tags.get(tag, ""))]
        if len(found) not in (1, count) or any(len(numbers) != length for numbers in found):
            return [()] * count
        return found * (count // len(found))

    positions, directions = for_each_slice(_POSITION, 3), for_each_slice(_DIRECTIONS, 6)
    if count > 1 and len(nested[_POSITION]) != count:
        positions = _stepped(positions[0], directions[0], header)
    parts = zip(positions, directions, for_each_slice(_PIXEL_SPACING, 2), strict=True)
    return [Slice(file, index, header, *part) for index, part in enumerate(parts)]


def value_warning(one: Slice) -> str | None:
    """Return a warning if ITK's values are not those that the file stands for."""
    tags, nested = one.header.tags, _nested_tags(one.file)
    if tags.get(_PHOTOMETRIC) == "MONOCHROME1":
        return "low values are white here (MONOCHROME1), and ITK inverts them so that high ones are"
    if _numbers(tags.get(_DOSE_SCALE, "1")) != (1,) and one.header.dtype.kind != "f":
        return f"the dose scaling {tags[_DOSE_SCALE]} is not applied; values are as stored"
    is_scaled = set(nested[_SLOPE]) - {(1,)} or set(nested[_INTERCEPT]) - {(0,)}
    if is_scaled and tags.get(_CLASS) not in _RESCALED_CLASSES:
        return "ITK may not apply the rescale slope and intercept of this kind of DICOM file"
    return None


def _stepped(first: Numbers, directions: Numbers, header: Header) -> list[Numbers]:
    """Return the positions in an older kind of file, which gives the first and the gaps."""
    count = header.size[2]
    depths: Any = _numbers(header.tags.get(_DOSE_OFFSETS, ""))
    if len(gap := _numbers(header.tags.get(_SLICE_GAP, ""))) == 1 and not depths:
        depths = gap[0] * np.arange(count)
    if not first or not directions or len(depths) != count:
        return [()] * count
    normal = np.cross(directions[:3], directions[3:])
    normal /= np.linalg.norm(normal) or 1  # the directions are rounded
    return [tuple(first + (depth - depths[0]) * normal) for depth in depths]


def _numbers(text: str) -> Numbers:
    try:
        numbers = tuple(map(float, text.strip(" \0").split("\\")))
    except ValueError:
        return ()
    return numbers if np.isfinite(numbers).all() else ()


def _nested_tags(file: Path) -> dict[str, list[Numbers]]:
    """Find the tags inside sequences. SimpleITK shows none, and assumes that frames are even."""
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as whole:
        first = _GROUPS_BEGIN.search(whole)
        start = first.start() if first else 0
        groups = whole[start : whole.find(_encoded(_PIXELS), start)] if first else b""
    return {tag: _find_all(groups, sequence, tag) for tag, sequence in _SEQUENCE_OF.items()}


def _find_all(groups: bytes, sequence: str, tag: str) -> list[Numbers]:
    # The value's length has two bytes after the type DS, or four if the file leaves types out.
    pattern = rb"(?s)%b.{8,400}?%b(?:DS(..)|(..)\0\0)" % (_pattern(sequence), _pattern(tag))
    found = []
    for match in re.finditer(pattern, groups):
        length = int.from_bytes(match[1] or match[2], "little")
        found.append(_numbers(groups[match.end() : match.end() + length].decode("latin-1")))
    return found


def _encoded(tag: str) -> bytes:
    return struct.pack("<HH", *(int(half, 16) for half in tag.split("|")))


def _pattern(tag: str) -> bytes:
    return re.escape(_encoded(tag))
