"""MetaImage, as .mha or .mhd. Its fields mean what they do in MetaIO, the library that ITK uses."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from voxpath._limits import check_size
from voxpath._messages import counted
from voxpath.formats.faults import Fault
from voxpath.formats.volume import Volume
from voxpath.formats.volumes.anatomical import frame_of, itk_affine, itk_axes, view_in_space
from voxpath.formats.volumes.data_files import AT_THE_END, DataFiles, numbered_files
from voxpath.formats.volumes.rounding import scaled
from voxpath.frame import Frame, ask_for_spacing, usual_unit

Fields = dict[str, str]

_DATA_FILE = "ElementDataFile"  # always the last field
_LONGEST_LINE = 1 << 16
# Several names for one field. The first that a file has counts.
_DIRECTIONS = ("TransformMatrix", "Rotation", "Orientation")
_ORIGIN = ("ImagePosition", "Origin", "Offset", "Position")
_SPACING = ("ElementSpacing", "ElementSize")
_INTEGER_BYTES = {"CHAR": 1, "SHORT": 2, "INT": 4, "LONG": 4, "LONG_LONG": 8}
_TYPES = {
    **{f"MET_{name}": f"i{size}" for name, size in _INTEGER_BYTES.items()},
    **{f"MET_U{name}": f"u{size}" for name, size in _INTEGER_BYTES.items()},
    "MET_FLOAT": "f4",
    "MET_DOUBLE": "f8",
}
# A letter of AnatomicalOrientation says where an axis comes from, so RAI is plain LPS.
_AWAY_FROM = {"R": "1 0 0", "L": "-1 0 0", "A": "0 1 0", "P": "0 -1 0", "I": "0 0 1", "S": "0 0 -1"}


def read(path: Path, pick: Mapping[str, int] | None = None) -> Volume:
    with path.open("rb") as file:
        fields = _read_fields(file)
        count = _integers(fields, "NDims")[0]
        names, size = itk_axes(count), _integers(fields, "DimSize", count)
        channels = _integers(fields, "ElementNumberOfChannels", default=1)[0]
        view = view_in_space((channels, *size), _dtype(fields), names, pick)
        data = _data_files(path, file, fields, size[-1])
    frame, values = _frame(fields, count), data.read(view)
    slope = _numbers(fields, ["ElementToIntensityFunctionSlope"], [1])[0]
    offset = _numbers(fields, ["ElementToIntensityFunctionOffset"], [0])[0]
    if (slope, offset) != (1, 0):
        check_size(view.shape, data.dtype.itemsize + 8)
        values = scaled(np.asarray(values), slope, offset)
    return Volume(values, frame, files=data.names)


def _read_fields(file: BinaryIO) -> Fields:
    fields: Fields = {}
    while _DATA_FILE not in fields:
        line = file.readline(_LONGEST_LINE)
        if not line or b"\0" in line:
            raise Fault("not a MetaImage file, or cut short in its header")
        if field := re.match(r"[\s\ufeff]*(\w+)\s*[=:](.*)", os.fsdecode(line)):
            fields[field[1]] = field[2].strip()
    return fields


def _numbers(fields: Fields, names: Any, default: Any) -> NDArray[np.float64]:
    """Return the first of these fields that is there. It has as many numbers as the default."""
    default = np.asarray(default, float)
    if (name := next((name for name in names if name in fields), None)) is None:
        return np.asarray(default)
    try:
        numbers = np.array(fields[name].split()[: default.size], float).reshape(default.shape)
        if np.isfinite(numbers).all():
            return numbers
    except ValueError:
        pass
    raise Fault(f"{name} must be {counted(default.size, 'number')}, not {fields[name]!r:.80}")


def _integers(fields: Fields, name: str, count: int = 1, default: int | None = None) -> list[int]:
    if name not in fields and default is None:
        raise Fault(f"its header has no {name} before {_DATA_FILE}, which must come last")
    return [int(number) for number in _numbers(fields, [name], [default or 0] * count)]


def _is_true(text: str) -> bool:
    return text.startswith(("T", "t", "1"))


def _dtype(fields: Fields) -> np.dtype[Any]:
    name = fields.get("ElementType", "")
    if (code := _TYPES.get(name.removesuffix("_ARRAY"))) is None:
        raise Fault(f"ElementType must be one such as MET_UCHAR or MET_FLOAT, not {name!r:.80}")
    order = fields.get("BinaryDataByteOrderMSB", fields.get("ElementByteOrderMSB", ""))
    return np.dtype((">" if _is_true(order) else "<") + code)


def _data_files(path: Path, file: BinaryIO, fields: Fields, depth: int) -> DataFiles:
    """`file` stands at the end of the header, where the values or a list of files may follow."""
    name, start = fields[_DATA_FILE], 0
    is_compressed = _is_true(fields.get("CompressedData", ""))
    if name.upper() == "LOCAL":
        paths, start = [path], file.tell()
    elif re.fullmatch(r"LIST(\s+\d+D?)?", name):
        paths = [path.parent / os.fsdecode(line.strip()) for line in file if line.strip()]
    elif (numbered := re.fullmatch(r"(.*%\d*[di].*?)((?:\s+-?\d+){0,3})", name)) is not None:
        given = [int(word) for word in numbered[2].split()]  # the first, the last and the step
        first = given[0] if given else 1
        last = given[1] if len(given) > 1 else first + depth - 1
        step = given[2] if len(given) > 2 else (last - first) // max(depth - 1, 1)
        numbers = range(first, last + 1, step or 1)[:depth]
        paths = numbered_files(path.parent, numbered[1], numbers)
    else:
        paths = [path.parent / name]
        if not paths[0].exists() and (zipped := path.parent / f"{name}.gz").exists():
            paths, is_compressed = [zipped], True
    skip, dtype = _integers(fields, "HeaderSize", default=0)[0], _dtype(fields)
    if not _is_true(fields.get("BinaryData", "True")):
        return DataFiles(paths, dtype, "text", max(start, skip))
    if is_compressed:
        return DataFiles(paths, dtype, "zlib", max(start, skip))
    # HeaderSize counts from the beginning of the file, even if that holds the header.
    skip = skip if skip == AT_THE_END else max(skip - start, 0)
    return DataFiles(paths, dtype, "raw", start, byte_skip=skip)


def _frame(fields: Fields, count: int) -> Frame:
    spacing = _numbers(fields, _SPACING, np.ones(count))
    directions = _numbers(fields, _DIRECTIONS, np.eye(count)).T
    origin = _numbers(fields, _ORIGIN, np.zeros(count))
    affine = itk_affine(directions, np.where(spacing == 0, 1, spacing), origin)
    unit = usual_unit(fields.get("DistanceUnits", "").strip("?")) or None
    frame = frame_of(affine, unit, bool(fields.keys() & _SPACING), is_flat=count == 2)
    if not spacing[:3].all():
        example = [f"{abs(side):.7g}" if side else "SIZE" for side in spacing[:3]]
        frame = replace(frame, spacing_needed=ask_for_spacing("a spacing is 0", example))
    letters = fields.get("AnatomicalOrientation", "")[:3]
    is_turned = set(letters) <= _AWAY_FROM.keys() and not "RAI".startswith(letters)
    if is_turned and not fields.keys() & _DIRECTIONS:
        matrix = " ".join(_AWAY_FROM[letter] for letter in letters)
        example_line = f", as in TransformMatrix = {matrix}" if count == len(letters) == 3 else ""
        needed = (
            f"AnatomicalOrientation is {letters}, which ITK ignores, so the cells have two places "
            f"in the world; add their directions to the header{example_line}"
        )
        frame = replace(frame, place_needed=needed)
    return frame
