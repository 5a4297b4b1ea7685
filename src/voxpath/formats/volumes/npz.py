"""NumPy's .npz file: a ZIP archive of .npy files."""

import zipfile
from pathlib import Path

from numpy.lib import format as npy_format

from voxpath._limits import check_size
from voxpath.formats.faults import Fault
from voxpath.formats.picking import pick_array
from voxpath.formats.volume import Volume
from voxpath.formats.volumes.npy import read_header
from voxpath.frame import Frame


def read(path: Path, array: str | int | None = None) -> Volume:
    with zipfile.ZipFile(path) as archive:
        names = [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]
        name = pick_array(names, array) + ".npy"
        with archive.open(name) as member:
            view, dtype, _ = read_header(member)
        check_size(view.shape, dtype.itemsize)
        with archive.open(name) as member:
            values = npy_format.read_array(member, allow_pickle=False)[view.index()]
            if member.read(1):  # the checksum is checked only at the member's end
                raise Fault(f"damaged: {name} holds more values than its header says")
    return Volume(values.astype(dtype.newbyteorder("="), copy=False), Frame.unnamed(values.ndim))
