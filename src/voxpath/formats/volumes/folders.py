"""Which of a folder's files are its slices."""

import re
from collections.abc import Collection
from pathlib import Path

from voxpath.formats.faults import Fault

TIFF_SUFFIXES = (".tif", ".tiff")
PICTURE_SUFFIXES = (".png", ".bmp")
_UNREAD_SUFFIXES = (".jpg", ".jpeg", ".jp2", ".gif", ".webp", ".pgm", ".raw", ".npy")
_DICOM_SUFFIXES = (".dcm", ".dicom", ".ima")
_DICOM_PREAMBLE = 128  # bytes before the signature


def kind_of_slices(folder: Path) -> str:
    """Return which kind of slices the folder holds. Of two kinds, either might be meant."""
    tiffs, pictures = files_ending(folder, TIFF_SUFFIXES), files_ending(folder, PICTURE_SUFFIXES)
    scans = sorted(set(dicom_files(folder)) - set(tiffs))
    if (scans or len(tiffs) > 1) and _are_previews(pictures, [*scans, *tiffs]):
        pictures = []
    found = {"DICOM": scans, "PNG or BMP": pictures, "TIFF": tiffs}
    kind, *others = sorted(found, key=lambda kind: -len(found[kind]))
    if not found[kind]:
        raise Fault(
            "the folder holds no .tif, .tiff, .png, .bmp or DICOM slices, and is not a Zarr store; "
            "folders inside it are not searched"
        )
    if strays := found[others[0]]:
        more = f" and {len(strays) - 1:,} more like it" if len(strays) > 1 else ""
        raise Fault(
            f"holds {strays[0].name}{more} beside {kind} files such as {found[kind][0].name}; "
            "keep each kind in a folder of its own"
        )
    unread = files_ending(folder, _UNREAD_SUFFIXES)
    if kind != "DICOM" and len(found[kind]) == 1 and not _are_previews(unread, []):
        raise Fault(
            f"holds {found[kind][0].name} beside slices such as {unread[0].name}, which cannot be "
            "read from a folder; save those as TIFF or PNG, or give that one file"
        )
    return kind


def _are_previews(pictures: list[Path], slices: list[Path]) -> bool:
    """Scanners save a picture or two beside a stack, which are named like no other file."""

    def patterns(files: list[Path]) -> set[str]:
        return {re.sub(r"\d+", "0", file.stem.casefold()) for file in files}

    return len(patterns(pictures) - patterns(slices)) == len(pictures)


def links_among(files: list[Path]) -> tuple[str, ...]:
    """Return the slices whose values may lie outside their folder."""
    return tuple(str(file) for file in files if file.is_symlink())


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
