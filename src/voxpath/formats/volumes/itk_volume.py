"""What NRRD, MetaImage and a SimpleITK image share: a header, and then one block of values."""

import math
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from voxpath._limits import check_size
from voxpath._messages import shape_text
from voxpath.formats.faults import Fault, naming_file
from voxpath.formats.picking import Choice, View, view_of
from voxpath.formats.volume import Volume
from voxpath.formats.volumes.itk_files import LPS_TO_RAS, Header, header_of, values_of
from voxpath.frame import Affine, Frame, is_usable, sides_of, usable_spacing

_BLOCK_BYTES = 1 << 14  # of compressed data, which can unpack to a thousand times as much
_DICOM_MODALITY = "0008|0060"
_ZLIB_OR_GZIP = zlib.MAX_WBITS | 32


def checked_view(header: Header, pick: Mapping[str, int] | None) -> View:
    """Return the volume that is meant, if the file fits in memory."""
    if not 2 <= len(header.size) <= 4:
        fault = f"the image is {len(header.size)}D ({shape_text(header.size)})"
        raise Fault(f"{fault}; it must be 2D or 3D")
    names, is_flat = [*"ijkt"[: len(header.size)], "c"], len(header.size) == 2
    view = view_of((*header.size, header.channels), header.dtype, names, pick, is_flat)
    check_size(view.shape, 2 * _bytes_in(header) / math.prod(view.shape))  # ITK's copy, and ours
    return view


def frame_of(affine: Affine, unit: str | None, has_spacing: bool = True) -> Frame:
    """Return the frame of cells that this affine takes to RAS."""
    if not is_usable(affine):
        raise Fault("its spacing and directions do not give every cell a place of its own")
    # A length times a direction comes back a little off: 0.5 as 0.49999999999999994.
    spacing = usable_spacing([float(f"{side:.12g}") for side in sides_of(affine)])
    return Frame(
        is_xyz_stated=True,
        spacing=spacing if has_spacing else None,
        unit=unit,
        placement=affine + 0.0,  # no -0
        is_anatomical=True,
    )


def read_object(image: Any, choice: Choice) -> Volume:
    """An image has no unit of its own. ITK's readers of NIfTI and DICOM give mm."""
    header = header_of(image, image.GetNumberOfComponentsPerPixel())
    view = checked_view(header, choice.pick)
    is_in_mm = header.tags.get("xyzt_units", "0") != "0" or _DICOM_MODALITY in header.tags
    frame = frame_of(LPS_TO_RAS @ header.affine, "mm" if is_in_mm else None)
    return volume_of(values_of(image), view, frame, [])


def volume_of(stored: NDArray[Any], view: View, frame: Frame, warnings: list[str]) -> Volume:
    values = stored[view.index()]
    if math.prod(view.stored_shape) > values.size:
        values = values.copy(order="K")  # so that the other channels are freed
    frame = frame.without_depth() if values.ndim == 2 else frame
    return Volume(values, frame, warnings=tuple(filter(None, warnings)))


def names_many_files(data_file: str) -> bool:
    """Tell whether a header gives a list of files, or a pattern such as slice%03d.raw."""
    return data_file.startswith("LIST") or "%" in data_file


def check_data(file: Path, start: int, header: Header, is_compressed: bool) -> list[str]:
    """Refuse too few or damaged values, which ITK may not notice. Return a warning of too many."""
    if not file.is_file():
        raise Fault(f"its values are in {file.name}, which is missing")
    found = _unpacked_size(file, start) if is_compressed else file.stat().st_size - start
    needed = _bytes_in(header)
    sizes = f"{found:,} bytes of values, where {shape_text(header.size)} cells take {needed:,}"
    if found < needed:
        raise Fault(f"cut short: there are {sizes}")
    if found > needed + len("\r\n"):  # some writers end the file with a new line
        return [f"there are {sizes}; the rest are ignored, but the size or type may be wrong"]
    return []


def _bytes_in(header: Header) -> int:
    return math.prod(header.size) * header.channels * header.dtype.itemsize


def _unpacked_size(file: Path, start: int) -> int:
    """Unpack to the very end, since only there is the checksum compared."""
    size, unpacker = 0, zlib.decompressobj(_ZLIB_OR_GZIP)
    with naming_file(str(file), "its compressed values are damaged"), file.open("rb") as stream:
        stream.seek(start)
        while block := unpacker.unused_data + stream.read(_BLOCK_BYTES):
            if unpacker.eof:
                if not block.startswith(b"\x1f\x8b"):  # gzip allows one stream after another
                    break
                unpacker = zlib.decompressobj(_ZLIB_OR_GZIP)
            size += len(unpacker.decompress(block))
        if not unpacker.eof:
            raise Fault("cut short in its compressed values")
    return size
