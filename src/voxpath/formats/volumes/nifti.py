"""NIfTI-1 and NIfTI-2 in a single file, plain or gzipped."""

import gzip
import io
import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from nibabel.arrayproxy import ArrayProxy
from nibabel.spatialimages import HeaderDataError

from voxpath._limits import check_size
from voxpath._messages import written
from voxpath.formats.faults import COLOUR, Fault
from voxpath.formats.picking import Choice, view_of
from voxpath.formats.volume import Volume
from voxpath.formats.volumes.rounding import roundest, scaled
from voxpath.frame import Form, Frame, is_usable, sides_of, usable_spacing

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
        shape, dtype = header.get_data_shape(), header.get_data_dtype()
        start = header.get_data_offset()
        stored = ArrayProxy(file, (shape, dtype, start), mmap=False)
        slope, offset = header.get_slope_inter()
        volume = _volume(header, stored, slope, offset, pick)
        file.seek(start + math.prod(shape) * dtype.itemsize - 1)
        if not file.read(2):  # gzip compares its checksum only on reaching the end
            raise Fault("cut short after the volume that was picked")
    return volume


def read_object(image: Any, choice: Choice) -> Volume:
    is_nifti = isinstance(image, nibabel.Nifti1Pair)
    # This copies the header, and brings it up to date with the affine, as saving does.
    header = (type(image) if is_nifti else nibabel.Nifti1Image).from_image(image).header
    stored, slope, offset = image.dataobj, None, None
    if type(stored) is ArrayProxy:  # unscaled, so that it is scaled as its file would be
        slope, offset = stored.slope, stored.inter
        spec = (stored.shape, stored.dtype, stored.offset)
        stored = ArrayProxy(stored.file_like, spec, mmap=False, order=stored.order)
    files = tuple(filter(None, (holder.filename for holder in image.file_map.values())))
    return replace(_volume(header, stored, slope, offset, choice.pick), files=files)


def _volume(header: Any, stored: Any, slope: Any, offset: Any, pick: Any) -> Volume:
    if stored.dtype.names:
        raise Fault(COLOUR)
    view = view_of(stored.shape, stored.dtype, _AXES[: len(stored.shape)], pick)
    is_scaled = (slope, offset) not in ((None, None), (1, 0))
    check_size(view.shape, 2 * stored.dtype.itemsize + 8 * is_scaled)
    values = stored[view.index()]
    values = values.astype(values.dtype.newbyteorder("="), copy=False)
    frame = _frame(header, is_flat=values.ndim == 2)
    values = scaled(values, slope, offset) if is_scaled else values
    return Volume(values, frame)


def _frame(header: Any, is_flat: bool) -> Frame:
    """Place the cells as nibabel does: by the sform, or else the qform, or else by pixdim alone."""
    # By way of text, a float32 0.1 stays 0.1.
    pixdim = usable_spacing([float(str(side)) for side in header["pixdim"][1:4]])
    count = 2 if is_flat else 3
    qform, sform = forms = _form(header, "qform", pixdim), _form(header, "sform", pixdim)
    spacing, warning = pixdim, None
    sform_sides = sides_of(sform.affine)[:count]
    if sform.code and not np.allclose(sform_sides, (pixdim or (0,))[:count], rtol=1e-4, atol=0):
        error = float(np.finfo(np.float32).eps)  # of the sform's numbers
        spacing = usable_spacing([roundest(side, error * side) for side in sform_sides])
        warning = (
            f"the sform gives the spacing {written(spacing or ())} and pixdim gives "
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
        spacing_needed=warning,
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
