"""A field as NIfTI, placed like the volume that it came from."""

from pathlib import Path
from typing import Any

import nibabel

from voxpath.formats.outputs.raster import Raster
from voxpath.formats.volumes.nifti import UNITS, open_file
from voxpath.frame import Form

_LONGEST_NIFTI1_SIDE = 32767
_ALIGNED = 2  # the code for a placement that follows another file's


def write(path: Path, raster: Raster) -> str | None:
    """Return a warning if the unit is lost."""
    raster = raster.for_format("xyz")
    values, frame = raster.values, raster.frame
    is_long = max(values.shape) > _LONGEST_NIFTI1_SIDE
    header: Any = nibabel.Nifti2Header() if is_long else nibabel.Nifti1Header()
    header.set_data_shape(values.shape)
    header.set_data_dtype(values.dtype)
    # Viewers differ in which form they trust, so both are written, and both kept from a NIfTI.
    qform, sform = frame.nifti_forms or [Form(frame.with_depth(2).affine, _ALIGNED)] * 2
    header.set_qform(*qform)
    header.set_sform(*sform)
    code = {unit: code for code, unit in UNITS.items()}.get(frame.unit or "")
    header.set_xyzt_units(code)
    with open_file(path, writing=True) as file:
        header.write_to(file)
        file.writelines(raster.blocks(first_axis_fastest=True))
    if frame.unit and not code:
        return f"NIfTI has no code for {frame.unit}, so the unit is left out; viewers assume mm"
    return None
