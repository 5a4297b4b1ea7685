"""A field as NIfTI, placed like the volume that it came from."""

from pathlib import Path

import nibabel
import numpy as np

from voxpath.formats.volume import Spacing, Volume
from voxpath.formats.volumes.nifti import UNITS, open_file
from voxpath.grid import Field

_LONGEST_NIFTI1_SIDE = 32767


def write(path: Path, field: Field, spacing: Spacing, like: Volume) -> None:
    distances = field.distances
    affine = np.diag([*spacing, 1.0])
    if like.affine is not None:
        affine = like.affine @ np.diag([*np.divide(spacing, like.spacing or spacing), 1.0])
    is_long = max(distances.shape) > _LONGEST_NIFTI1_SIDE
    image = (
        nibabel.Nifti2Image(distances, affine)
        if is_long
        else nibabel.Nifti1Image(distances, affine)
    )
    image.set_qform(affine, "aligned")  # some viewers read only the qform
    image.header.set_zooms(spacing)
    image.header.set_xyzt_units({unit: code for code, unit in UNITS.items()}.get(like.unit or ""))
    with open_file(path, writing=True) as file:
        image.to_stream(file)
