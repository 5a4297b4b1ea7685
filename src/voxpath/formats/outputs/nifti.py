"""A field as NIfTI, placed like the volume that it came from."""

from pathlib import Path
from typing import Any

import nibabel
from numpy.typing import NDArray

from voxpath.formats.frame import Form, Frame
from voxpath.formats.volumes.nifti import UNITS, open_file

_LONGEST_NIFTI1_SIDE = 32767
_ALIGNED = 2  # the code for a placement that follows another file's


def write(path: Path, values: NDArray[Any], frame: Frame) -> str | None:
    """Return a warning if the unit is lost."""
    order, frame = frame.for_format("xyz")
    is_long = max(values.shape) > _LONGEST_NIFTI1_SIDE
    kind: Any = nibabel.Nifti2Image if is_long else nibabel.Nifti1Image
    image = kind(values.transpose(order), None, dtype=values.dtype)
    # Viewers differ in which form they trust, so both are written, and both kept from a NIfTI.
    qform, sform = frame.nifti_forms or [Form(frame.with_depth(2).affine, _ALIGNED)] * 2
    image.header.set_qform(*qform)
    image.header.set_sform(*sform)
    code = {unit: code for code, unit in UNITS.items()}.get(frame.unit or "")
    image.header.set_xyzt_units(code)
    with open_file(path, writing=True) as file:
        image.to_stream(file)
    if frame.unit and not code:
        return f"NIfTI has no code for {frame.unit}, so the unit is left out; viewers assume mm"
    return None
