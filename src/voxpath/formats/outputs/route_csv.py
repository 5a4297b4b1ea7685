"""A route as a table, with a row for each of its points."""

import csv
from pathlib import Path

from voxpath.frame import Frame
from voxpath.results import Line

_MEASURES = ("distance", "clearance", "unit", "space")


def write(path: Path, line: Line, frame: Frame) -> None:
    unit, space = frame.unit or "", "RAS" if frame.is_anatomical else ""
    if unit and not unit[0].isalnum():  # it is the file's text, and must not run as a formula
        unit = f"'{unit}"
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        count = len(frame.axes)
        table.writerow(
            [*"xyz"[:count], *"ijk"[:count], *_MEASURES, *["radius"] * line.is_centreline]
        )
        for row, cell in enumerate(line.cells.tolist()):
            point = (f"{part:.12g}" for part in line.points[row])
            room = "" if line.clearance is None else f"{line.clearance[row]:.7g}"
            radius = [] if line.radius is None else [f"{line.radius[row]:.7g}"]
            table.writerow([*point, *cell, f"{line.along[row]:.12g}", room, unit, space, *radius])
