"""The one table from suffix to module. A module is imported when its format is first used."""

from collections.abc import Collection
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Literal, NamedTuple

from voxpath._extras import require
from voxpath.formats.faults import Fault


class Format(NamedTuple):
    module: str
    holds: Literal["grid", "queries"] = "grid"
    writes: bool = False
    keeps_routes: bool = False
    takes_array: bool = False
    extra: str | None = None  # a library that a plain install lacks

    def load(self) -> ModuleType:
        if self.extra:
            require(self.extra)
        return import_module(f"voxpath.formats.{self.module}")


DUNGEON = Format("dungeon")
TIFF_FOLDER = Format("tiff_folder")
FORMATS = {
    ".txt": DUNGEON,
    ".in": DUNGEON,
    ".dat": DUNGEON,
    ".npy": Format("npy", writes=True),
    ".npz": Format("npz", takes_array=True),
    ".tif": Format("tiff", writes=True),
    ".tiff": Format("tiff", writes=True),
    ".nii": Format("nifti", writes=True),
    ".nii.gz": Format("nifti", writes=True),
    ".zarr": Format("zarr_store", writes=True, keeps_routes=True, takes_array=True, extra="zarr"),
    ".vox": Format("vox", takes_array=True),
    ".3dmap": Format("movingai"),
    ".3dscen": Format("movingai", holds="queries"),
    ".csv": Format("csv_queries", holds="queries"),
    ".tsv": Format("csv_queries", holds="queries"),
}


def known_suffix(path: Path, known: Collection[str], purpose: str) -> str:
    """Return which of the `known` suffixes the name ends in, in any letter case."""
    for suffix in known:
        if path.name.lower().endswith(suffix):
            return suffix
    found = f"unknown suffix {path.suffix!r}" if path.suffix else "no suffix"
    raise Fault(f"{found} for {purpose}; the known ones are {', '.join(known)}")
