"""NIfTI-1 and NIfTI-2 in a single file, plain or gzipped."""

import gzip
import io
import math
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from nibabel.arrayproxy import ArrayProxy
from nibabel.spatialimages import HeaderDataError

from voxpath._limits import check_size
from voxpath.formats.faults import COLOUR, Fault
from voxpath.formats.frame import (
    Form,
    Frame,
    is_usable,
    shear_doubt,
    sides_of,
    usable_spacing,
    written,
)
from voxpath.formats.picking import view_of
from voxpath.formats.volume import Volume
from voxpath.formats.volumes.rounding import roundest
from voxpath.formats.volumes.scaling import scaled

_AXES = "ijktcvw"  # the format keeps its fourth axis for time, and its fifth for components
UNITS = {1: "m", 2: "mm", 3: "um"}  # by the low three bits of xyzt_units


def open_file(path: Path, writing: bool = False) -> io.BufferedIOBase:
    # Given a name such as "scan.Nii", nibabel would look for "scan.nii".
    if path.suffix.lower() == ".gz":
        return gzip.GzipFile(path, "wb" if writing else "rb", compresslevel=1)
    return path.open("wb") if writing else path.open("rb")


def read(path: Path, pick: Mapping[str, int] | None = None) -> Volume:
    with open_file(path) as file:
        opening = file.read(nibabel.Nifti2Header.sizeof_hdr)
        kinds: tuple[Any, ...] = (nibabel.Nifti2Header, nibabel.Nifti1Header)
        kind = next((kind for kind in kinds if kind.may_contain_header(opening)), None)
        if kind is None:
            raise Fault("not a NIfTI file, or cut short in its header")
        header = kind(opening[: kind.sizeof_hdr])
        shape, dtype, start = (
            header.get_data_shape(),
            header.get_data_dtype(),
            header.get_data_offset(),
        )
        if dtype.names:
            raise Fault(COLOUR)
        view = view_of(shape, dtype, _AXES[: len(shape)], pick)
        slope, offset = header.get_slope_inter()
        is_scaled = (slope, offset) not in ((None, None), (1, 0))
        check_size(view.shape, 2 * dtype.itemsize + 8 * is_scaled)
        values = ArrayProxy(file, (shape, dtype, start), mmap=False)[view.index()]
        file.seek(start + math.prod(shape) * dtype.itemsize - 1)
        if not file.read(2):  # gzip compares its checksum only on reaching the end
            raise Fault("cut short after the volume that was picked")
    values = values.astype(dtype.newbyteorder("="), copy=False)
    frame = _frame(header, is_flat=values.ndim == 2)
    shear = shear_doubt(frame.affine)
    values = scaled(values, slope, offset) if is_scaled else values
    return Volume(values, frame, doubts=(shear,) if shear else ())


def _frame(header: Any, is_flat: bool) -> Frame:
    """Place the cells as nibabel does: by the sform, or else the qform, or else by pixdim alone."""
    # By way of text, a float32 0.1 stays 0.1.
    pixdim = usable_spacing([float(str(side)) for side in header["pixdim"][1:4]])
    count = 2 if is_flat else 3
    qform, sform = forms = _form(header, "qform", pixdim), _form(header, "sform", pixdim)
    spacing, doubt = pixdim, None
    sform_sides = sides_of(sform.affine)[:count]
    if sform.code and not np.allclose(sform_sides, (pixdim or (0,))[:count], rtol=1e-4, atol=0):
        error = float(np.finfo(np.float32).eps)  # of the sform's numbers
        spacing = usable_spacing([roundest(side, error * side) for side in sform_sides])
        doubt = (
            f"the sform gives the spacing {written(spacing)} and pixdim gives "
            f"{written(header['pixdim'][1 : count + 1])}; the sform's is taken"
        )
    placement = sform.affine if sform.code else qform.affine
    if not (sform.code or qform.code) and pixdim:
        placement = header.get_base_affine()
    frame = Frame(
        is_xyz_stated=True,
        spacing=spacing,
        unit=UNITS.get(int(header["xyzt_units"]) % 8),
        placement=placement,
        is_anatomical=bool(sform.code or qform.code),
        nifti_forms=forms,
        spacing_doubt=doubt,
        is_z_up=True,  # even with no form, as in Analyze
    )
    return frame.without_depth() if is_flat else frame


def _form(header: Any, name: str, pixdim: tuple[float, ...] | None) -> Form:
    """Return one form. One that is unset or makes no sense gets code 0, and the bare spacing."""
    if code := int(header[f"{name}_code"]):
        with suppress(ValueError, HeaderDataError):
            if is_usable(affine := getattr(header, f"get_{name}")()):
                return Form(affine, code)
    return Form(np.diag([*(pixdim or (1, 1, 1)), 1.0]), 0)
