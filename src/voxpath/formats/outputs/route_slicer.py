"""A route as a curve in 3D Slicer's markups format."""

import json
from pathlib import Path
from typing import Any

from voxpath.formats.outputs.route_points import close_points, finite_measures
from voxpath.frame import NANOMETRES, Frame, usual_unit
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
    points = frame.with_z(close_points(line, frame))
    # Slicer works in mm, and does not convert a curve that is in another unit.
    scale = 1.0
    if (unit := usual_unit(frame.unit or "")) in NANOMETRES:
        scale = NANOMETRES[unit] / NANOMETRES["mm"]
    elif unit:
        warnings.append(f"the unit {unit!r} is unknown, so it is written as if it were mm")
    if not frame.is_anatomical:
        warnings.append(
            "the input has no anatomical directions, so x, y, z are written as LPS, in mm; "
            "check that Slicer gives the scan the same origin and spacing"
        )
    curve: dict[str, Any] = {
        "type": "Curve",
        "coordinateSystem": "RAS" if frame.is_anatomical else "LPS",
        "coordinateUnits": "mm",
        "controlPoints": [
            {"id": str(number), "position": point, "positionStatus": "defined"}
            for number, point in enumerate((points * scale).tolist(), 1)
        ],
    }
    if line.is_centreline:
        curve["measurements"] = [
            {
                "name": name,
                "enabled": True,
                "units": "mm",
                "controlPointValues": (values * scale).tolist(),
            }
            for name, values in finite_measures(line).items()
        ]
    path.write_text(json.dumps({"@schema": _SCHEMA, "markups": [curve]}) + "\n", encoding="ascii")
    return "; ".join(warnings) or None
