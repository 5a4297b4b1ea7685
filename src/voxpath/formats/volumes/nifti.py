"""NIfTI-1 and NIfTI-2 in a single file, plain or gzipped."""

import gzip
import io
import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import nibabel
from nibabel.arrayproxy import ArrayProxy
from nibabel.openers import ImageOpener

from voxpath._limits import check_size
from voxpath.formats.faults import COLOUR, Fault
from voxpath.formats.picking import Choice, view_of
from voxpath.formats.volume import Volume
from voxpath.formats.volumes.nifti_forms import frame_of
from voxpath.formats.volumes.rounding import scaled

_AXES = "ijktcvw"  # the format keeps its fourth axis for time, and its fifth for components
UNITS = {1: "m", 2: "mm", 3: "um"}  # by the low three bits of xyzt_units
_BLOCK_BYTES = 1 << 20


def open_file(path: Path, writing: bool = False) -> io.BufferedIOBase:
    # Given a name such as "scan.Nii", nibabel would look for "scan.nii".
    if path.suffix.lower() == ".gz":
        return gzip.GzipFile(path, "wb" if writing else "rb", compresslevel=1)
    return path.open("wb") if writing else path.open("rb")


def read(path: Path, pick: Mapping[str, int] | None = None, form: str | None = None) -> Volume:
    with open_file(path) as file:
        opening = file.read(nibabel.Nifti2Header.sizeof_hdr)
        kinds: tuple[Any, ...] = (nibabel.Nifti2Header, nibabel.Nifti1Header)
        kind = next((kind for kind in kinds if kind.may_contain_header(opening)), None)
        if kind is None:
            raise Fault("not a NIfTI file, or cut short in its header")
        header = kind(opening[: kind.sizeof_hdr], check=False)
        pixdim = header["pixdim"].copy()  # before nibabel puts 1 in place of 0
        header.check_fix()
        shape, dtype = header.get_data_shape(), header.get_data_dtype()
        start = header.get_data_offset() or header.single_vox_offset
        stored = ArrayProxy(file, (shape, dtype, start), mmap=False)
        slope, offset = header.get_slope_inter()
        choice = Choice(pick=dict(pick or {}), form=form)
        volume = _volume(header, pixdim, stored, slope, offset, choice)
        size = _read_to_end(file) if isinstance(file, gzip.GzipFile) else path.stat().st_size
        if size < start + math.prod(shape) * dtype.itemsize:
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
        if str(stored.file_like).lower().endswith((".gz", ".mgz", ".bz2")):
            with ImageOpener(stored.file_like) as file:
                _read_to_end(file)
    files = tuple(filter(None, (holder.filename for holder in image.file_map.values())))
    return replace(_volume(header, header["pixdim"], stored, slope, offset, choice), files=files)


def _read_to_end(file: Any) -> int:
    """Return a compressed file's size when unpacked. Only at its end is the checksum compared."""
    while file.read(_BLOCK_BYTES):
        pass
    return int(file.tell())


def _volume(
    header: Any, pixdim: Any, stored: Any, slope: Any, offset: Any, choice: Choice
) -> Volume:
    if stored.dtype.names:
        raise Fault(COLOUR)
    view = view_of(stored.shape, stored.dtype, _AXES[: len(stored.shape)], choice.pick)
    frame = frame_of(header, pixdim[1:4], view.shape, choice.form)
    frame = replace(frame, unit=UNITS.get(int(header["xyzt_units"]) % 8))
    is_scaled = (slope, offset) not in ((None, None), (1, 0))
    check_size(view.shape, 2 * stored.dtype.itemsize + 8 * is_scaled)
    values = stored[view.index()]
    values = values.astype(values.dtype.newbyteorder("="), copy=False)
    values = scaled(values, slope, offset) if is_scaled else values
    return Volume(values, frame)
