"""A route as GeoJSON, which is always in WGS 84 longitude and latitude (RFC 7946)."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath.formats.faults import Fault
from voxpath.formats.outputs.route_points import close_points, finite_measures
from voxpath.formats.table import GEOTIFF
from voxpath.frame import Frame
from voxpath.results import Line

_DECIMALS = 9  # of a degree, which is a tenth of a millimetre
_ADVICE = "write a .csv, which has the input's own x and y"


def write(path: Path, line: Line, frame: Frame) -> None:
    if not frame.crs:
        raise Fault(f"GeoJSON needs a place on Earth, and the input names no CRS; {_ADVICE}")
    # A long leg is straight on the map but not in degrees, so it needs points between its ends.
    points = _in_degrees(close_points(line, frame), frame.crs)
    properties: dict[str, Any] = {
        "length": line.length,
        "geometric_length": line.geometric_length,
        "unit": frame.unit,
        "cost_weighted": line.cost_weighted,
    }
    if line.is_centreline:
        properties |= {name: values.tolist() for name, values in finite_measures(line).items()}
    route = {"type": "Feature", "properties": properties, "geometry": _geometry(points)}
    text = json.dumps({"type": "FeatureCollection", "features": [route]}, allow_nan=False)
    path.write_text(text + "\n", encoding="ascii")


def _in_degrees(points: NDArray[np.float64], crs: str) -> list[list[float]]:
    with GEOTIFF.load().quiet_gdal():
        from rasterio.warp import transform

        try:
            degrees = np.asarray_chkfinite(transform(crs, "EPSG:4326", *points.T))
        except Exception as error:  # GDAL's errors have no public class
            cause = "the input's CRS gives the route no longitude and latitude"
            raise Fault(f"{cause}; {_ADVICE}") from error
    return list(degrees.T.round(_DECIMALS).tolist())


def _geometry(points: list[list[float]]) -> dict[str, Any]:
    """Cut the line where it crosses the 180th meridian, or it would be drawn around the world."""
    parts = [points[:1]]
    for longitude, latitude in points[1:] or points:  # a line has two points, even if they are one
        last_longitude, last_latitude = parts[-1][-1]
        if abs(longitude - last_longitude) > 180:
            edge = math.copysign(180, last_longitude)
            before, after = 180 - abs(last_longitude), 180 - abs(longitude)
            crossing = last_latitude + (latitude - last_latitude) * before / (before + after or 1)
            parts[-1].append([edge, crossing])
            parts.append([[-edge, crossing]])
        parts[-1].append([longitude, latitude])
    if len(parts) == 1:
        return {"type": "LineString", "coordinates": parts[0]}
    return {"type": "MultiLineString", "coordinates": parts}
