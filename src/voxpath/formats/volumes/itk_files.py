"""Reading one file through SimpleITK, without its noise and with short errors."""

import os
import re
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK
from numpy.typing import NDArray

from voxpath.formats.faults import DAMAGED, Fault
from voxpath.frame import Affine

# ITK's x and y point left and posterior, and ours right and anterior.
LPS_TO_RAS = np.diag([-1.0, -1.0, 1.0, 1.0])

_STANDARD_ERROR = 2
_diverting = threading.Lock()  # guards that descriptor, which all threads share
# MetaImage's reader prints these, and may then return whatever was in memory.
_FAILURES = re.compile(r"Uncompress failed|data not read completely|[Cc]annot open \w+")


@dataclass(frozen=True, eq=False)
class Header:
    size: tuple[int, ...]  # i, j, k and any more
    channels: int
    dtype: np.dtype[Any]
    affine: Affine  # to ITK's world
    tags: dict[str, str]


def read_header(path: Path, format_name: str) -> Header:
    reader = _reader(path, format_name)
    with _quietly():
        reader.ReadImageInformation()
    return header_of(reader, reader.GetNumberOfComponents())


def header_of(reader: Any, channels: int) -> Header:
    """An image answers the same questions as a file's reader does."""
    count = reader.GetDimension()
    directions = np.reshape(reader.GetDirection(), (count, count))
    # A direction that was rounded is not quite 1 long, and must not change the spacing.
    lengths = np.linalg.norm(directions, axis=0)
    steps = directions / np.where(np.abs(lengths - 1) < 1e-3, lengths, 1) * reader.GetSpacing()
    affine, kept = np.eye(4), min(count, 3)
    affine[:kept, :kept], affine[:kept, 3] = steps[:kept, :kept], reader.GetOrigin()[:kept]
    dtype = SimpleITK.GetArrayFromImage(SimpleITK.Image([1, 1], reader.GetPixelID())).dtype
    tags = {key: reader.GetMetaData(key).strip(" \0") for key in reader.GetMetaDataKeys()}
    return Header(reader.GetSize(), channels, dtype, affine, tags)


def read_values(path: Path, format_name: str) -> NDArray[Any]:
    with _quietly():
        return values_of(_reader(path, format_name).Execute())


def values_of(image: Any) -> NDArray[Any]:
    """Return the values by i, j, k and any more axes, and last by channel, even if there is one."""
    values = SimpleITK.GetArrayFromImage(image).reshape(*image.GetSize()[::-1], -1)
    return np.moveaxis(values.T, 0, -1)


def _reader(path: Path, format_name: str) -> Any:
    try:
        str(path).encode()
    except UnicodeError:  # SimpleITK would end the process
        raise Fault("SimpleITK cannot open a path that is not UTF-8; rename it") from None
    reader = SimpleITK.ImageFileReader()
    reader.SetImageIO(f"{format_name}ImageIO")  # or else it goes by the suffix, in lower case
    reader.SetFileName(str(path))
    return reader


@contextmanager
def _quietly() -> Iterator[None]:
    """ITK's libraries print straight to standard error, so point that at a file meanwhile."""
    with _diverting, tempfile.TemporaryFile() as noise:
        kept, error = os.dup(_STANDARD_ERROR), None
        try:
            os.dup2(noise.fileno(), _STANDARD_ERROR)
            yield
        except RuntimeError as raised:
            error = raised
        finally:
            os.dup2(kept, _STANDARD_ERROR)
            os.close(kept)
        noise.seek(0)
        failure = _FAILURES.search(noise.read().decode(errors="replace"))
    if failure:
        raise Fault(f"{DAMAGED} ({failure[0]})") from error
    if error:
        raise Fault(f"damaged, or of a kind that ITK cannot read ({_cause(error)})") from error


def _cause(error: RuntimeError) -> str:
    """Return the last thing that ITK says, without the names of its functions."""
    lines = [line for line in str(error).splitlines() if line.strip()]
    # MetaImage's reader adds the system's last error, whatever that was about.
    last = next((line for line in reversed(lines) if not line.startswith("Reason:")), "")
    return re.sub(r"^.*\(0x\w+\): (\w+: )?|^\[nrrd\] \w+: |^sitk::ERROR: ", "", last)[:160]
