"""A field as NIfTI, placed like the volume that it came from."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import nibabel
import numpy as np

from voxpath._messages import option
from voxpath.formats.faults import Fault
from voxpath.formats.outputs.raster import Raster
from voxpath.formats.volumes.nifti import UNITS, open_file
from voxpath.frame import NANOMETRES, Form, Frame, sides_of

_LONGEST_NIFTI1_SIDE = 32767
_ALIGNED = 2  # the code for a placement that follows another file's


def write(path: Path, raster: Raster) -> str | None:
    """Return a warning if viewers may put it elsewhere than the scan."""
    if raster.field and raster.fill is None:  # ITK and 3D Slicer read inf as 0, which is a source
        if raster.values.min() < 0:
            raise Fault(
                f"some distances are below 0, so -1 cannot mark rock; give {option('fill')}"
            )
        raster = replace(raster, fill=-1)
    raster = raster.for_format("xyz")
    values, frame = raster.values, raster.frame
    is_long = max(values.shape) > _LONGEST_NIFTI1_SIDE
    header: Any = nibabel.Nifti2Header() if is_long else nibabel.Nifti1Header()
    header.set_data_shape(values.shape)
    header.set_data_dtype(values.dtype)
    unit, factor = _unit_for(frame.unit)
    # Viewers differ in which form they trust, so both are written, and both kept from a NIfTI.
    qform, sform = frame.nifti_forms or _forms(frame, factor)
    header.set_qform(*qform)
    header.set_sform(*sform)
    header.set_xyzt_units({name: code for code, name in UNITS.items()}.get(unit or ""))
    if raster.field and frame.unit:
        header["descrip"] = f"distances in {frame.unit}".encode("ascii", "replace")[:79]
    with open_file(path, writing=True) as file:
        header.write_to(file)
        file.writelines(raster.blocks(first_axis_fastest=True))
    if frame.unit and not unit:
        return f"the unit {frame.unit!r} is unknown, so it is left out; viewers assume mm"
    if frame.shear and not frame.nifti_forms:
        return "ITK leaves out the shear of a NIfTI, as of a DICOM series; a .nrrd keeps it there"
    return None


def _unit_for(unit: str | None) -> tuple[str | None, float]:
    """Return the nearest of NIfTI's three units, and how many of that make one of this."""
    if unit is None or unit not in NANOMETRES:
        return None, 1
    nearest = min(UNITS.values(), key=lambda name: abs(np.log(NANOMETRES[name] / NANOMETRES[unit])))
    return nearest, NANOMETRES[unit] / NANOMETRES[nearest]


def _forms(frame: Frame, factor: float) -> tuple[Form, Form]:
    frame.check_place()
    # ITK takes the x and y of a picture or an array for LPS, and NIfTI's world is RAS.
    sign = 1 if frame.knows_up else -1
    affine = np.diag([sign * factor, sign * factor, factor, 1]) @ frame.with_depth(2).affine + 0.0
    # A qform has no shear. Keep the plane of the slices, as ITK does for a tilted series.
    directions, triangle = np.linalg.qr(affine[:3, :3])
    square = affine.copy()
    square[:3, :3] = directions * np.sign(triangle.diagonal()) * sides_of(affine)
    return Form(square, _ALIGNED), Form(affine, _ALIGNED)
