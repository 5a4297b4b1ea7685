"""MetaImage, as .mha or .mhd. ITK reads it, and we read what ITK passes over."""

from collections.abc import Mapping
from pathlib import Path

from voxpath.formats.faults import Fault
from voxpath.formats.volume import Volume
from voxpath.formats.volumes.itk_files import LPS_TO_RAS, read_header, read_values
from voxpath.formats.volumes.itk_volume import (
    check_data,
    checked_view,
    frame_of,
    names_many_files,
    volume_of,
)
from voxpath.frame import usual_unit

_DATA_FILE = "ElementDataFile"  # always the last field
_LONGEST_LINE = 1 << 16
_SCALING = {"ElementToIntensityFunctionSlope": 1, "ElementToIntensityFunctionOffset": 0}
_DIRECTIONS = {"TransformMatrix", "Rotation", "Orientation"}  # three names for one field


def read(path: Path, pick: Mapping[str, int] | None = None) -> Volume:
    fields, end = _read_fields(path)
    header = read_header(path, "Meta")
    view, warnings = checked_view(header, pick), _warnings(fields)
    data_file = fields[_DATA_FILE]
    is_binary = _is_true(fields.get("BinaryData", "True"))
    if is_binary and fields.get("HeaderSize", "0") == "0" and not names_many_files(data_file):
        file, start = (path, end) if data_file.upper() == "LOCAL" else (path.parent / data_file, 0)
        warnings += check_data(file, start, header, _is_true(fields.get("CompressedData", "")))
    unit = usual_unit(fields.get("DistanceUnits", "").strip("?")) or None
    has_spacing = "ElementSpacing" in fields or "ElementSize" in fields
    frame = frame_of(LPS_TO_RAS @ header.affine, unit, has_spacing)
    return volume_of(read_values(path, "Meta"), view, frame, warnings)


def _read_fields(path: Path) -> tuple[dict[str, str], int]:
    """Return the header's fields, and where the header ends."""
    fields: dict[str, str] = {}
    with path.open("rb") as file:
        while _DATA_FILE not in fields:
            line = file.readline(_LONGEST_LINE)
            if not line or b"\0" in line:
                raise Fault("not a MetaImage file, or cut short in its header")
            name, _, value = line.decode(errors="replace").partition("=")
            fields[name.strip()] = value.strip()
        return fields, file.tell()


def _is_true(text: str) -> bool:
    return text.startswith(("T", "t", "1"))


def _warnings(fields: dict[str, str]) -> list[str]:
    warnings = [
        f"{name} is not applied, as in ITK; the values are the stored ones"
        for name, neutral in _SCALING.items()
        if float(fields.get(name, neutral)) != neutral
    ]
    # The format names where each axis comes from, so RAI is ITK's plain LPS.
    orientation = fields.get("AnatomicalOrientation", "RAI")
    if orientation not in ("RAI", "???") and not _DIRECTIONS & fields.keys():
        warnings.append(
            f"AnatomicalOrientation {orientation} is ignored, as in ITK, "
            "so world coordinates may be mirrored or swapped"
        )
    return warnings
