"""A route as a curve in 3D Slicer's markups format."""

import json
from pathlib import Path

from voxpath.frame import NANOMETRES, Frame, usual_unit
from voxpath.grid.legs import points_along
from voxpath.results import Line

# Slicer tells the format's version from this address.
_SCHEMA = (
    "https://raw.githubusercontent.com/slicer/slicer/master/"
    "Modules/Loadable/Markups/Resources/Schema/markups-schema-v1.0.3.json#"
)


def write(path: Path, line: Line, frame: Frame) -> str | None:
    """Return a warning if Slicer may put the curve elsewhere than the scan."""
    warnings = []
    # Slicer draws a spline, which would swing wide of a long leg that had only its two ends.
    points = frame.with_z(frame.to_world(points_along(line.cells)))
    # Slicer works in mm, and does not convert a curve that is in another unit.
    if (unit := usual_unit(frame.unit or "")) in NANOMETRES:
        points *= NANOMETRES[unit] / NANOMETRES["mm"]
    elif unit:
        warnings.append(f"the unit {unit!r} is unknown, so it is written as if it were mm")
    if not frame.is_anatomical:
        warnings.append(
            "the input has no anatomical directions, so x, y, z are written as LPS, in mm; "
            "check that Slicer gives the scan the same origin and spacing"
        )
    curve = {
        "type": "Curve",
        "coordinateSystem": "RAS" if frame.is_anatomical else "LPS",
        "coordinateUnits": "mm",
        "controlPoints": [
            {"id": str(number), "position": point, "positionStatus": "defined"}
            for number, point in enumerate(points.tolist(), 1)
        ],
    }
    path.write_text(json.dumps({"@schema": _SCHEMA, "markups": [curve]}) + "\n", encoding="ascii")
    return "; ".join(warnings) or None
