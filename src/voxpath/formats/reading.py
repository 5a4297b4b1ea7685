"""Sending a file to the reader of its format."""

import io
import sys
import warnings
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import cast

from voxpath.formats.faults import DAMAGED, ChoiceNeededError, Fault, naming_file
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

_ZARR_MARKS = ("zarr.json", ".zarray", ".zgroup")


def read(
    path: FilePath, *, dungeon: int | None = None, array: str | int | None = None
) -> Generator[Volume, None, None]:
    """Yield the volume in a file, or each of its dungeons unless `dungeon` picks one.

    `array` is a name in an .npz or a Zarr group, or a model's number from 1 in a .vox.
    """
    source = "standard input" if path == "-" else str(Path(path))
    with closing(_volumes(path, source, dungeon, array)) as volumes:
        while True:
            with _reading(source):  # not around the yield: the caller's errors are its own
                volume = next(volumes, None)
            if volume is None:
                return
            yield volume


def read_one(
    path: FilePath, *, dungeon: int | None = None, array: str | int | None = None
) -> Volume:
    """Return the only volume in a file, or the one that is picked."""
    with closing(read(path, dungeon=dungeon, array=array)) as volumes:
        volume = next(volumes)
        if next(volumes, None) is not None:
            raise ChoiceNeededError(
                f"{volume.source}: holds several dungeons; pick one with --dungeon N, from 1"
            )
    return volume


def read_queries(path: FilePath) -> Queries:
    """Return the queries in a .3dscen file or a table."""
    file = Path(path)
    with _reading(str(file)):
        _check_not_empty(file)
        is_plain_text = file.suffix.lower() in ("", ".txt")
        suffix = ".csv" if is_plain_text else known_suffix(file, QUERY_FORMATS, "queries")
        queries: Queries = QUERY_FORMATS[suffix].load().read_queries(file)
    return queries


@contextmanager
def _reading(source: str) -> Iterator[None]:
    with naming_file(source, DAMAGED), warnings.catch_warnings(action="ignore"):
        yield


def _volumes(
    path: FilePath, source: str, dungeon: int | None, array: str | int | None
) -> Generator[Volume, None, None]:
    kind = DUNGEON if path == "-" else _format_of(Path(path))
    if array is not None and not kind.takes_array:
        raise Fault("--array applies only to .npz, .vox and Zarr groups")
    if dungeon is not None and kind is not DUNGEON:
        raise Fault("--dungeon applies only to dungeon text")
    if path == "-":
        yield from read_all(cast(io.BufferedIOBase, sys.stdin.buffer), source, dungeon)
    elif kind is DUNGEON:
        with open(path, "rb") as stream:
            yield from read_all(stream, source, dungeon)
    elif kind.takes_array:
        yield kind.load().read(Path(path), array)
    else:
        yield kind.load().read(Path(path))


def _format_of(path: Path) -> Format:
    if path.is_dir():
        is_zarr = path.suffix.lower() == ".zarr" or any((path / m).exists() for m in _ZARR_MARKS)
        return VOLUME_FORMATS[".zarr"] if is_zarr else TIFF_FOLDER
    _check_not_empty(path)
    return VOLUME_FORMATS[known_suffix(path, VOLUME_FORMATS, "a grid")] if path.suffix else DUNGEON


def _check_not_empty(path: Path) -> None:
    if path.stat().st_size == 0 and path.is_file():  # a pipe has no size either
        raise Fault("the file is empty")
