"""A route as a table, with a row for each waypoint."""

import csv
from pathlib import Path

from voxpath.formats.measures import MeasuredRoute

_MEASURES = ("distance", "clearance", "unit", "space")


def write(path: Path, measured: MeasuredRoute) -> None:
    frame, clearance = measured.frame, measured.clearance
    unit, space = frame.unit or "", "RAS" if frame.is_anatomical else ""
    if unit and not unit[0].isalnum():  # it is the file's text, and must not run as a formula
        unit = f"'{unit}"
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        count = len(frame.axes)
        table.writerow([*"xyz"[:count], *"ijk"[:count], *_MEASURES])
        for row, cell in enumerate(measured.route.cells.tolist()):
            point = (f"{part:.12g}" for part in measured.points[row])
            room = f"{clearance.at_waypoints[row]:.7g}" if clearance else ""
            table.writerow([*point, *cell, f"{measured.distances[row]:.12g}", room, unit, space])
