"""Which of a folder's files are its slices."""

from collections.abc import Collection
from pathlib import Path

TIFF_SUFFIXES = (".tif", ".tiff")
PICTURE_SUFFIXES = (".png", ".bmp")
_DICOM_SUFFIXES = (".dcm", ".dicom", ".ima")
_DICOM_PREAMBLE = 128  # bytes before the signature


def files_ending(folder: Path, suffixes: Collection[str]) -> list[Path]:
    return [file for file in _visible(folder) if file.suffix.lower() in suffixes]


def dicom_files(folder: Path) -> list[Path]:
    """Scanners often give their files no suffix, so look inside too."""
    return [file for file in _visible(folder) if file.is_file() and _is_dicom(file)]


def has_dicom_signature(file: Path) -> bool:
    if not file.is_file():  # reading a pipe would use it up
        return False
    with file.open("rb") as stream:
        return stream.read(_DICOM_PREAMBLE + 4)[_DICOM_PREAMBLE:] == b"DICM"


def _visible(folder: Path) -> list[Path]:
    return sorted(file for file in folder.iterdir() if not file.name.startswith("."))


def _is_dicom(file: Path) -> bool:
    if file.name.upper() == "DICOMDIR":  # only an index of other files
        return False
    return file.suffix.lower() in _DICOM_SUFFIXES or has_dicom_signature(file)
