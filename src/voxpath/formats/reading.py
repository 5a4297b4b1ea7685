"""Sending a file to the reader of its format."""

import io
import sys
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from voxpath._messages import option, warn
from voxpath.formats.faults import DAMAGED, ChoiceNeeded, Fault, naming_file
from voxpath.formats.frame import Frame
from voxpath.formats.picking import Choice, Pick
from voxpath.formats.queries.pairs import Queries
from voxpath.formats.table import (
    DUNGEON,
    QUERY_FORMATS,
    TIFF_FOLDER,
    VOLUME_FORMATS,
    Format,
    known_suffix,
)
from voxpath.formats.volume import FilePath, Volume
from voxpath.formats.volumes.dungeon import read_all
from voxpath.grid.moves import checked_spacing

_ZARR_MARKS = ("zarr.json", ".zarray", ".zgroup")
_APPLIES_TO = {
    "dungeon": "dungeon text",
    "array": ".npz, .vox and Zarr groups",
    "pick": "TIFF files, NIfTI and Zarr",
}


def read(
    path: FilePath,
    *,
    dungeon: int | None = None,
    array: str | int | None = None,
    pick: Pick = None,
    spacing: Sequence[float] | None = None,
) -> Generator[Volume, None, None]:
    """Yield the volume in a file, or each of its dungeons. The options are those of `load`."""
    source = "standard input" if path == "-" else str(Path(path))
    with naming_file(source):
        choice = Choice.checked(dungeon, array, pick)
        sides = None if spacing is None else checked_spacing(spacing)
    with closing(_volumes(path, choice)) as volumes:
        while True:
            with naming_file(source, DAMAGED):  # not around the yield, where the caller runs
                volume = next(volumes, None)
            if volume is None:
                return
            frame = volume.frame.with_spacing(sides)
            for doubt in filter(None, (*volume.doubts, frame.spacing_doubt)):
                warn(f"{source}: {doubt}")
            yield replace(volume, frame=frame, source=source, choice=choice)


def read_one(path: FilePath, **options: Any) -> Volume:
    """Return the only volume in a file, or the one that is picked."""
    with closing(read(path, **options)) as volumes:
        volume = next(volumes)
        with naming_file(volume.source):
            if next(volumes, None) is not None:
                choose = option("dungeon", "N")
                raise ChoiceNeeded(f"holds several dungeons; pick one with {choose}, from 1")
    return volume


def read_queries(path: FilePath, frame: Frame) -> Queries:
    """Return the queries in a .3dscen file or a table, as cells of a grid with this frame."""
    file = Path(path)
    with naming_file(str(file), DAMAGED):
        _check_not_empty(file)
        is_plain_text = file.suffix.lower() in ("", ".txt")
        suffix = ".csv" if is_plain_text else known_suffix(file, QUERY_FORMATS, "queries")
        queries: Queries = QUERY_FORMATS[suffix].load().read_queries(file, frame)
    for doubt in queries.doubts:
        warn(f"{file}: {doubt}")
    return queries


def _volumes(path: FilePath, choice: Choice) -> Generator[Volume, None, None]:
    kind = DUNGEON if path == "-" else _format_of(Path(path))
    given = {name: value for name, value in vars(choice).items() if value not in (None, {})}
    for name in given.keys() - kind.takes:
        raise Fault(f"{option(name)} applies only to {_APPLIES_TO[name]}")
    if path == "-":
        yield from read_all(cast(io.BufferedIOBase, sys.stdin.buffer), choice.dungeon)
    elif kind is DUNGEON:
        with open(path, "rb") as stream:
            yield from read_all(stream, choice.dungeon)
    else:
        yield kind.load().read(Path(path), **given)


def _format_of(path: Path) -> Format:
    if path.is_dir():
        is_zarr = path.suffix.lower() == ".zarr" or any((path / m).exists() for m in _ZARR_MARKS)
        return VOLUME_FORMATS[".zarr"] if is_zarr else TIFF_FOLDER
    _check_not_empty(path)
    return VOLUME_FORMATS[known_suffix(path, VOLUME_FORMATS, "a grid")] if path.suffix else DUNGEON


def _check_not_empty(path: Path) -> None:
    if path.stat().st_size == 0 and path.is_file():  # a pipe has no size either
        raise Fault("the file is empty")
