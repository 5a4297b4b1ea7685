"""NRRD, in one file or with a detached header. ITK reads it, and we read what ITK passes over."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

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
from voxpath.formats.volumes.rounding import last_place, roundest
from voxpath.frame import (
    Affine,
    Frame,
    ask_for_spacing,
    in_one_unit,
    sides_of,
)

# ITK turns the other anatomical spaces into LPS, but leaves these as they are.
_TIMED_SPACES_TO_RAS = {
    **dict.fromkeys(("rast", "rightanteriorsuperiortime"), np.eye(4)),
    **dict.fromkeys(("last", "leftanteriorsuperiortime"), np.diag([-1.0, 1, 1, 1])),
}


def read(path: Path, pick: Mapping[str, int] | None = None) -> Volume:
    fields, end = _read_fields(path)
    header = read_header(path, "Nrrd")
    view, warnings = checked_view(header, pick), []
    encoding, data_file = fields.get("encoding", "").lower(), fields.get("datafile", "")
    is_skipping = any(fields.get(key, "0") != "0" for key in ("byteskip", "lineskip"))
    if encoding in ("raw", "gz", "gzip") and not is_skipping and not names_many_files(data_file):
        file, start = (path.parent / data_file, 0) if data_file else (path, end)
        warnings = check_data(file, start, header, is_compressed=encoding != "raw")
    if len(header.size) == 3 and "time" in fields.get("kinds", "").split():
        warnings.append("one of the three axes is time, which is taken as a length")
    space = re.sub(r"[- ]", "", fields.get("space", "").lower())
    affine = _TIMED_SPACES_TO_RAS.get(space, LPS_TO_RAS) @ header.affine
    frame = _frame(affine, fields, header.tags, len(view.shape))
    return volume_of(read_values(path, "Nrrd"), view, frame, warnings)


def _read_fields(path: Path) -> tuple[dict[str, str], int]:
    """Return the header's fields, by names without spaces, and where the header ends."""
    with path.open("rb") as file:
        if not file.readline(16).startswith(b"NRRD"):
            raise Fault("not a NRRD file")
        fields = {}
        while line := file.readline().decode(errors="replace").strip():
            name, _, value = line.partition(": ")
            fields[name.replace(" ", "").lower()] = value.strip()
        return fields, file.tell()


def _frame(affine: Affine, fields: dict[str, str], tags: dict[str, str], axis_count: int) -> Frame:
    """A file has either directions in a space, with a unit for x, y and z, or bare spacings."""
    if has_directions := "spacedirections" in fields:
        affine = _without_rounding(affine)
        spellings = re.findall(r'"([^"]*)"', fields.get("spaceunits", ""))[:3]
    else:
        spellings = [tags.get(f"NRRD_units[{axis}]", "") for axis in range(axis_count)]
        known = [word for word in fields.get("spacings", "").split() if word.lower() != "nan"]
        if len(known) < axis_count:  # ITK puts 1 for each that is unknown
            warning = f"gives only {len(known)} of the {axis_count} spacings" if known else None
            return _counting_cells(affine, warning)
    if (converted := in_one_unit(spellings or [""] * 3)) is None:
        return _counting_cells(affine, f"the units {', '.join(spellings)} do not fit together")
    factors, unit = converted
    scaling = np.diag([*factors, 1.0, 1.0][:4])  # a 2D file has only two units
    return frame_of(scaling @ affine if has_directions else affine @ scaling, unit)


def _without_rounding(affine: Affine) -> Affine:
    """Each step is given as rounded x, y and z, so an oblique one's length is a little off."""
    affine = affine.copy()
    for step, length in zip(affine.T[:3, :3], sides_of(affine), strict=True):
        # With only a digit or two, as in (1,1,0), the numbers are exact.
        if 0 < length < np.inf and (place := last_place(step)) < 2e-3 * length:
            step *= roundest(length, place / 2 * np.abs(step).sum() / length) / length
    return affine


def _counting_cells(affine: Affine, cause: str | None) -> Frame:
    frame = frame_of(affine / [*sides_of(affine), 1.0], None, has_spacing=False)
    return replace(frame, spacing_needed=ask_for_spacing(cause) if cause else None)
