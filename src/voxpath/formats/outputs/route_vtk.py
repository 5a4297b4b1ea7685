"""A route as polylines in VTK's legacy text format, which ParaView and 3D Slicer open."""

from pathlib import Path
from urllib.parse import quote

import numpy as np

from voxpath.formats.outputs.route_points import finite_measures
from voxpath.frame import Frame
from voxpath.grid.legs import breaks_in
from voxpath.results import Line

_LONGEST_UNIT = 100  # the title has room for 256 characters


def write(path: Path, line: Line, frame: Frame) -> None:
    count = len(line.points)
    title = "voxpath route"
    if frame.is_anatomical:
        title += " SPACE=RAS"  # without these words, 3D Slicer takes the points for LPS
    if frame.unit:
        title += f" UNIT={quote(frame.unit, errors='replace')[:_LONGEST_UNIT]}"
    arrays = finite_measures(line)
    runs = np.split(np.arange(count), np.flatnonzero(breaks_in(line)) + 1)
    runs = [run if len(run) > 1 else run.repeat(2) for run in runs]  # a line needs two ends

    with path.open("w", encoding="ascii", newline="\n") as file:
        file.write(f"# vtk DataFile Version 3.0\n{title}\nASCII\nDATASET POLYDATA\n")
        file.write(f"POINTS {count} double\n")
        np.savetxt(file, frame.with_z(line.points), "%.12g")
        file.write(f"LINES {len(runs)} {sum(len(run) + 1 for run in runs)}\n")
        file.writelines(f"{len(run)} {' '.join(map(str, run.tolist()))}\n" for run in runs)
        # As a field, since VTK reads only the first of several SCALARS unless it is told to.
        file.write(f"POINT_DATA {count}\nFIELD measures {len(arrays)}\n")
        for name, values in arrays.items():
            file.write(f"{name} 1 {count} double\n")
            np.savetxt(file, values, "%.12g")
