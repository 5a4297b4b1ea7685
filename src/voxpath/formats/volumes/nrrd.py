"""NRRD, in one file or with a detached header. pynrrd parses it, and cells lie as in ITK."""

import io
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import nrrd
import numpy as np
from numpy.typing import NDArray

from voxpath.formats.faults import Fault
from voxpath.formats.picking import SPACE
from voxpath.formats.volume import Volume
from voxpath.formats.volumes.anatomical import LPS_TO_RAS, frame_of, view_in_space
from voxpath.formats.volumes.data_files import DataFiles, Encoding, numbered_files
from voxpath.formats.volumes.rounding import last_place, roundest
from voxpath.frame import Affine, Frame, ask_for_spacing, in_one_unit, sides_of

Header = dict[str, Any]

_REQUIRED = ("dimension", "type", "encoding", "sizes")
_FOR_EACH_AXIS = ("sizes", "kinds", "spacings", "units", "axis mins", "axis maxs", "centerings")
_OTHERS = ("endian", "data file", "line skip", "byte skip", "space", "space origin", "space units")
# The format allows any letter case and optional spaces in a name, and pynrrd only one spelling.
_FIELDS = {"centers": "centerings"} | {
    name.replace(" ", ""): name
    for name in (*_REQUIRED, *_FOR_EACH_AXIS, *_OTHERS, "space directions")
}
_ENCODINGS: dict[str, Encoding] = {
    **{"raw": "raw", "hex": "hex", "ascii": "text", "text": "text", "txt": "text"},
    **{"gz": "zlib", "gzip": "zlib", "bz2": "bzip2", "bzip2": "bzip2"},
}
_UNKNOWN_KINDS = ("???", "none")
# Any other space counts as LPS, as in ITK.
_TO_RAS = {
    "rast?|rightanteriorsuperior(time)?": np.eye(4),
    "last?|leftanteriorsuperior(time)?": np.diag([-1.0, 1, 1, 1]),
}


def read(path: Path, pick: Mapping[str, int] | None = None) -> Volume:
    with path.open("rb") as file:
        header = _read_header(file)
        data = _data_files(path, file, header)
    names = _axis_names(header)
    view = view_in_space(header["sizes"], data.dtype, names, pick)
    frame = _frame(header, [axis for axis, name in enumerate(names) if name in SPACE])
    return Volume(data.read(view), frame, files=data.names)


def _read_header(file: BinaryIO) -> Header:
    """Stop where the values begin, or a list of files."""
    if not file.readline(16).removeprefix(b"\xef\xbb\xbf").startswith(b"NRRD"):
        raise Fault("not a NRRD file")
    header: Header = {}
    while not _is_list(header) and (line := os.fsdecode(file.readline()).strip()):
        field = re.fullmatch(r"([^:]*):(?!=)(.*)", line)  # := marks a writer's own notes
        if not field and ":=" not in line and not line.startswith("#"):
            raise Fault(f"cannot read this line of its header: {line!r:.80}")
        if field and (name := _FIELDS.get("".join(field[1].lower().split()))):
            if name in header:
                raise Fault(f"its header gives {name} twice")
            header[name] = _parsed(name, field[2].strip())
    for name in _REQUIRED:
        if name not in header:
            raise Fault(f"its header does not give the {name}")
    for name in header.keys() & (*_FOR_EACH_AXIS, "space directions"):
        if len(header[name]) != header["dimension"]:
            raise Fault(
                f"its header has {header['dimension']} axes, but {len(header[name])} {name}"
            )
    return header


def _parsed(name: str, text: str) -> Any:
    if name not in ("data file", "units", "space units"):
        text = re.sub(r"\(.*?\)", lambda vector: "".join(vector[0].split()), text.lower())
    try:
        return nrrd.read_header(["NRRD0005", f"{name}: {text}"])[name]
    except (nrrd.NRRDError, ValueError, IndexError):
        raise Fault(f"cannot read the {name} in its header: {text!r:.80}") from None


def _is_list(header: Header) -> bool:
    return bool(re.fullmatch(r"LIST(\s+\d+)?", header.get("data file", "")))


def _data_files(path: Path, file: BinaryIO, header: Header) -> DataFiles:
    name, start = header.get("data file"), 0
    if name is None:
        paths, start = [path], file.tell()
    elif _is_list(header):
        paths = [path.parent / os.fsdecode(line.strip()) for line in file if line.strip()]
    elif numbered := re.fullmatch(r"(.*%\d*d.*?)\s+(-?\d+)\s+(-?\d+)\s+(-?\d+)(\s+\d+)?", name):
        first, last, step = map(int, numbered.group(2, 3, 4))
        numbers = range(first, last + (1 if step > 0 else -1), step)
        paths = numbered_files(path.parent, numbered[1], numbers)
    else:
        paths = [path.parent / name]
    if (encoding := _ENCODINGS.get(header["encoding"])) is None:
        raise Fault(f"its encoding is {header['encoding']!r:.80}; use raw, gzip or bzip2")
    skips = header.get("line skip", 0), header.get("byte skip", 0)
    return DataFiles(paths, _dtype(header, encoding), encoding, start, *skips)


def _dtype(header: Header, encoding: Encoding) -> np.dtype[Any]:
    """Have pynrrd read no values at all, for their type."""
    empty = {"type": header["type"], "encoding": "raw", "dimension": 1, "sizes": np.array([0])}
    if "endian" in header or encoding == "text":
        empty["endian"] = header.get("endian", "little")
    try:
        return np.asarray(nrrd.read_data(empty, io.BytesIO())).dtype
    except (KeyError, ValueError):
        raise Fault(f"its type, {header['type']!r:.80}, is not a type of number") from None
    except nrrd.NRRDError:
        raise Fault("its header must say 'endian: little' or 'endian: big'") from None


def _axis_names(header: Header) -> list[str]:
    """Axes of space are i, j and k, time is t, and lists, vectors and colours are c."""
    names: list[str] = []
    for axis, kind in enumerate(header.get("kinds", ["none"] * header["dimension"])):
        step = header["space directions"][axis] if "space directions" in header else np.ones(3)
        if kind == "time" or not step[:3].any():  # a space's fourth coordinate is time
            choices = "tcvw"
        elif kind in ("domain", "space") or (kind in _UNKNOWN_KINDS and np.isfinite(step).all()):
            choices = "ijktcvw"
        else:
            choices = "ctvw"
        names.append(next((name for name in choices if name not in names), ""))
    return names


def _frame(header: Header, axes: list[int]) -> Frame:
    """A file has either directions in a space, with a unit for x, y and z, or bare spacings."""
    count, affine = len(axes), np.eye(4)
    if has_directions := "space directions" in header:
        steps = [np.append(step, [0, 0])[:3] for step in header["space directions"][axes]]
        spellings = header.get("space units", [])[:3]
    else:
        spacing, affine[:count, 3] = _bare_spacing(header, axes)
        steps = list(np.eye(3)[:count] * spacing[:, None])
        spellings = [header["units"][axis] for axis in axes] if "units" in header else []
    is_known = [bool(np.isfinite(step).all() and step.any()) for step in steps]
    for axis in np.flatnonzero(is_known):
        affine[:3, axis] = _without_rounding(steps[axis]) if has_directions else steps[axis]
    if not any(is_known[2:]) and affine[2, :2].any():  # z may lie in the plane of the other two
        normal = np.cross(affine[:3, 0], affine[:3, 1])
        affine[:3, 2] = normal / (np.linalg.norm(normal) or 1)
    origin = np.nan_to_num(header.get("space origin", affine[:3, 3]))[:3]
    affine[: len(origin), 3] = origin
    space = re.sub(r"[- ]", "", header.get("space", ""))
    to_ras = next((turn for key, turn in _TO_RAS.items() if re.fullmatch(key, space)), LPS_TO_RAS)
    affine = to_ras @ affine
    if not any(is_known):
        affine[:3, :3] = LPS_TO_RAS[:3, :3]
        return frame_of(affine, None, has_spacing=False, is_flat=count == 2)
    if not all(is_known):
        sides = zip(sides_of(affine), is_known, strict=False)
        example = [f"{side:.7g}" if known else "SIZE" for side, known in sides]
        cause = f"gives only {sum(is_known)} of the {count} spacings"
        return _counting_cells(affine, count, ask_for_spacing(cause, example))
    if (converted := in_one_unit(spellings or [""])) is None:
        cause = f"the units {', '.join(spellings)} do not fit together"
        return _counting_cells(affine, count, ask_for_spacing(cause))
    factors, unit = converted
    return frame_of(np.diag([*factors, 1, 1, 1][:4]) @ affine, unit, is_flat=count == 2)


def _bare_spacing(header: Header, axes: list[int]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the spacing, which is NaN where it is unknown, and the first cell's centre."""

    def along_axes(name: str, default: Any = np.nan) -> NDArray[Any]:
        return np.array(header.get(name, [default] * header["dimension"]))[axes]

    # An axis's min and max are the centres of its end cells if those are nodes, or else its edges.
    is_node, spacing = along_axes("centerings", "cell") == "node", along_axes("spacings")
    least, gaps = along_axes("axis mins"), np.maximum(along_axes("sizes") - is_node, 1)
    spacing = np.where(np.isnan(spacing), (along_axes("axis maxs") - least) / gaps, spacing)
    return spacing, least + np.where(is_node, 0, np.nan_to_num(spacing) / 2)


def _without_rounding(step: NDArray[Any]) -> NDArray[Any]:
    """A step is given as rounded x, y and z, so an oblique one's length is a little off."""
    length, place = float(np.linalg.norm(step)), last_place(step)
    if place >= 2e-3 * length:  # with only a digit or two, as in (1,1,0), the numbers are exact
        return step
    error = place / 2 * float(np.abs(step).sum()) / length
    return np.asarray(step * (roundest(length, error) / length))


def _counting_cells(affine: Affine, count: int, needed: str) -> Frame:
    frame = frame_of(affine / [*sides_of(affine), 1.0], None, False, is_flat=count == 2)
    return replace(frame, spacing_needed=needed)
