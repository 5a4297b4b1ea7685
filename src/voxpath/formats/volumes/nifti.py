"""NIfTI-1 and NIfTI-2 in a single file, plain or gzipped."""

import gzip
import io
from pathlib import Path

import nibabel
import numpy as np

from voxpath._limits import check_size
from voxpath.formats.faults import Fault
from voxpath.formats.volume import Volume, checked_shape, usable_spacing

UNITS = {1: "m", 2: "mm", 3: "um"}  # by the low three bits of xyzt_units


def open_file(path: Path, writing: bool = False) -> io.BufferedIOBase:
    # Given a name such as "scan.Nii", nibabel would look for "scan.nii".
    if path.suffix.lower() == ".gz":
        return gzip.GzipFile(path, "wb" if writing else "rb", compresslevel=1)
    return path.open("wb") if writing else path.open("rb")


def read(path: Path) -> Volume:
    with open_file(path) as file:
        opening = file.read(nibabel.Nifti2Header.sizeof_hdr)
        kinds = (nibabel.Nifti2Image, nibabel.Nifti1Image)
        kind = next((kind for kind in kinds if kind.header_class.may_contain_header(opening)), None)
        if kind is None:
            raise Fault("not a NIfTI file, or cut short in its header")
        file.seek(0)
        image = kind.from_file_map(kind.make_file_map({"image": file}), mmap=False)
        stored, dtype = image.dataobj, image.get_data_dtype()
        if dtype.names:
            raise Fault("the image is in colour; save it as greyscale")
        trailing_ones = all(side == 1 for side in image.shape[3:])
        shape = checked_shape(image.shape[:3] if trailing_ones else image.shape, dtype)
        is_scaled = (stored.slope, stored.inter) != (1, 0)
        check_size(shape, 2 * dtype.itemsize + 16 * is_scaled)
        values = np.asarray(stored).reshape(shape)
        file.read(1)  # gzip compares its checksum only on reaching the end
    # By way of text, a float32 0.1 stays 0.1.
    spacing = usable_spacing([float(str(side)) for side in image.header.get_zooms()[:3]])
    return Volume(
        values.astype(values.dtype.newbyteorder("="), copy=False),
        spacing,
        unit=UNITS.get(int(image.header["xyzt_units"]) % 8),
        affine=image.affine,
        source=str(path),
    )
