"""Sending a file to the reader of its format."""

import io
import os
import sys
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, cast

from voxpath._messages import option
from voxpath.formats.faults import DAMAGED, ChoiceNeeded, Fault, FileError, naming_file
from voxpath.formats.picking import Choice, Pick, Raw, raw_example
from voxpath.formats.queries.pairs import Asked, Queries
from voxpath.formats.table import (
    DICOM,
    DUNGEON,
    HEADERLESS,
    PICTURE_FOLDER,
    QUERY_FORMATS,
    TIFF_FOLDER,
    VOLUME_FORMATS,
    Format,
    known_suffix,
)
from voxpath.formats.volume import FilePath, Shape, Source, Volume
from voxpath.formats.volumes import folders
from voxpath.formats.volumes.dungeon import read_all
from voxpath.formats.volumes.objects import volume_of_object
from voxpath.frame import Frame
from voxpath.grid.metric import checked_spacing

_ZARR_METADATA = ("zarr.json", ".zarray", ".zgroup")
_HEADERLESS_SUFFIXES = (".raw", ".bin", ".vol", ".img")
_APPLIES_TO = {
    "dungeon": "dungeon text",
    "array": ".npz, .vox, HDF5, DICOM and Zarr groups",
    "pick": "TIFF, PNG, BMP, PGM, NIfTI, DICOM, NRRD, MetaImage, HDF5, Zarr and .vox",
    "form": "NIfTI",
    "raw": "a file with no header, and not to a folder or standard input",
}


class LayoutNeeded(Fault):
    """The file seems to have no header, and no shape and type were given."""


def read(
    source: Source,
    *,
    dungeon: int | None = None,
    array: str | int | None = None,
    pick: Pick = None,
    raw: Raw = None,
    spacing: float | Sequence[float] | None = None,
    role: Literal["grid", "cost", "seed", "region"] = "grid",
) -> Generator[Volume, None, None]:
    """Yield the volume in a file or an object, or each dungeon. The options are those of `load`.

    For seeds and regions, a picture gives the indices in its palette, and not its shades.
    """
    if is_file := isinstance(source, str | os.PathLike):
        name = "standard input" if source == "-" else str(Path(source))
    else:
        name = "the array" if role == "grid" else f"the {role} array"
    with naming_file(name):
        choice = Choice.checked(dungeon, array, pick, raw)
    with closing(_volumes(source, choice, as_labels=role in ("seed", "region"))) as volumes:
        while True:
            with naming_file(name, DAMAGED):  # not around the yield, where the caller runs
                volume = next(volumes, None)
            if volume is None:
                return
            with naming_file(name):
                sides = None if spacing is None else checked_spacing(spacing, len(volume.shape))
            frame = volume.frame.with_spacing(sides)
            if role == "grid" and frame.spacing_needed:
                raise FileError(name, frame.spacing_needed)
            files = (os.fspath(source), *volume.files) if is_file else volume.files
            files = tuple(file if file == "-" else os.path.abspath(file) for file in files)
            yield replace(
                volume,
                frame=frame,
                stated_frame=volume.frame,
                source=name,
                files=files,
                choice=choice,
            )


def read_one(source: Source, **options: Any) -> Volume:
    """Return the only volume in a file, or the one that is picked."""
    with closing(read(source, **options)) as volumes:
        volume = next(volumes)
        with naming_file(volume.source):
            if next(volumes, None) is not None:
                choose = option("dungeon", "N")
                raise ChoiceNeeded(f"holds several dungeons; pick one with {choose}, from 1")
    return volume


def read_queries(
    path: FilePath, frame: Frame, shape: Shape | None = None, world: bool = False
) -> Queries:
    """Return the queries in scenarios or a table, as cells of a grid with this frame and shape."""
    file = Path(path)
    with naming_file(str(file), DAMAGED):
        _check_not_empty(file)
        is_plain_text = file.suffix.lower() in ("", ".txt")
        suffix = ".csv" if is_plain_text else known_suffix(file, QUERY_FORMATS, "queries")
        asked = Asked(frame, shape, world)
        queries: Queries = QUERY_FORMATS[suffix].load().read_queries(file, asked)
    return queries


def _volumes(path: Source, choice: Choice, as_labels: bool) -> Generator[Volume, None, None]:
    if not isinstance(path, str | os.PathLike):
        yield volume_of_object(path, choice)
        return
    kind = DUNGEON if path == "-" else _format_of(Path(path), choice)
    given = {name: value for name, value in vars(choice).items() if value not in (None, {})}
    for name in given:
        if name not in kind.takes:
            given_as = option("pick", "form=") if name == "form" else option(name)
            raise Fault(f"{given_as} applies only to {_APPLIES_TO[name]}")
    if path == "-":
        yield from read_all(cast(io.BufferedIOBase, sys.stdin.buffer), choice.dungeon)
    elif kind is DUNGEON:
        with open(path, "rb") as stream:
            yield from read_all(stream, choice.dungeon)
    else:
        given |= {"as_labels": as_labels} if kind.has_palettes else {}
        yield replace(kind.load().read(Path(path), **given), neighbours=kind.neighbours)


def _format_of(path: Path, choice: Choice) -> Format:
    if path.is_dir():
        return _format_of_folder(path)
    _check_not_empty(path)
    if choice.raw:
        return HEADERLESS
    deciding_suffixes = tuple(
        suffix for suffix, kind in VOLUME_FORMATS.items() if kind is not DUNGEON
    )
    if not path.name.lower().endswith(deciding_suffixes) and folders.has_dicom_signature(path):
        return DICOM  # scanners give their files any suffix, or none
    if path.suffix.lower() in _HEADERLESS_SUFFIXES:
        raise LayoutNeeded(
            f"if this file has no header, give its shape and type, as in {raw_example()}"
        )
    return VOLUME_FORMATS[known_suffix(path, VOLUME_FORMATS, "a grid")] if path.suffix else DUNGEON


def _format_of_folder(path: Path) -> Format:
    if path.suffix.lower() == ".zarr" or any((path / name).exists() for name in _ZARR_METADATA):
        return VOLUME_FORMATS[".zarr"]
    kinds = {"TIFF": TIFF_FOLDER, "DICOM": DICOM, "PNG or BMP": PICTURE_FOLDER}
    return kinds[folders.kind_of_slices(path)]


def _check_not_empty(path: Path) -> None:
    if path.stat().st_size == 0 and path.is_file():  # a pipe has no size either
        raise Fault("the file is empty")
