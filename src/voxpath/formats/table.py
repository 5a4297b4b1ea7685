"""The tables from suffix to module. A module is imported when its format is first used."""

from collections.abc import Collection
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from voxpath._extras import require
from voxpath._lazy import imported
from voxpath.formats.faults import Fault
from voxpath.grid.moves import Neighbours


class Format(NamedTuple):
    module: str
    takes: tuple[str, ...] = ()  # which parts of a `Choice` its reader understands
    library: str | None = None  # one that it needs, and a plain install lacks
    has_palettes: bool = False  # its reader then takes `as_labels`
    # The default rule. Images of the real world have no grain, and arrays and games count steps.
    neighbours: Neighbours | None = "any"

    def load(self) -> ModuleType:
        if self.library:
            require(self.library)
        return imported(f"voxpath.formats.{self.module}")


DUNGEON = Format("volumes.dungeon", ("dungeon",), neighbours=None)
HEADERLESS = Format("volumes.headerless", ("raw",))
TIFF_FOLDER = Format("volumes.tiff_folder", ("pick",))
GEOTIFF = Format("volumes.geotiff", ("pick",), library="rasterio")
GEOTIFF_OUTPUT = Format("outputs.geotiff", library="rasterio")
PICTURE_FOLDER = Format("volumes.picture_folder", ("pick",), has_palettes=True)
DICOM = Format("volumes.dicom", ("array", "pick"), library="pydicom")
VOLUME_FORMATS = {
    ".txt": DUNGEON,
    ".in": DUNGEON,
    ".dat": DUNGEON,
    ".npy": Format("volumes.npy", neighbours=None),
    ".npz": Format("volumes.npz", ("array",), neighbours=None),
    ".tif": Format("volumes.tiff", ("pick",), has_palettes=True),
    ".tiff": Format("volumes.tiff", ("pick",), has_palettes=True),
    ".nii": Format("volumes.nifti", ("pick", "form")),
    ".nii.gz": Format("volumes.nifti", ("pick", "form")),
    ".zarr": Format("volumes.zarr_store", ("array", "pick"), library="zarr"),
    ".vox": Format("volumes.vox", ("array", "pick"), neighbours=None),
    ".3dmap": Format("volumes.movingai", neighbours=26),
    ".dcm": DICOM,
    ".nrrd": Format("volumes.nrrd", ("pick",), library="nrrd"),
    ".nhdr": Format("volumes.nrrd", ("pick",), library="nrrd"),
    ".mha": Format("volumes.metaimage", ("pick",)),
    ".mhd": Format("volumes.metaimage", ("pick",)),
    ".h5": Format("volumes.hdf5", ("array", "pick"), library="h5py"),
    ".hdf5": Format("volumes.hdf5", ("array", "pick"), library="h5py"),
    ".map": Format("volumes.tile_map", neighbours=8),
    ".png": Format("volumes.picture", ("pick",), has_palettes=True),
    ".bmp": Format("volumes.picture", ("pick",), has_palettes=True),
    ".yaml": Format("volumes.ros_map"),
    ".yml": Format("volumes.ros_map"),
    ".pgm": Format("volumes.pgm", ("pick",)),
}
QUERY_FORMATS = {
    ".3dscen": Format("queries.movingai"),
    ".scen": Format("queries.tile_scenarios"),
    ".csv": Format("queries.csv_table"),
    ".tsv": Format("queries.csv_table"),
}
_RASTER_FORMATS = {
    ".npy": Format("outputs.npy"),
    ".tif": Format("outputs.tiff"),
    ".tiff": Format("outputs.tiff"),
    ".nii": Format("outputs.nifti"),
    ".nii.gz": Format("outputs.nifti"),
    ".nrrd": Format("outputs.nrrd", library="nrrd"),
    ".zarr": Format("outputs.zarr_store", library="zarr"),
}
FIGURES = (".png", ".svg", ".pdf")
# By the kind of result. Each module has `write(path, ...)`, which may return a warning.
OUTPUT_FORMATS = {
    "a field": _RASTER_FORMATS,
    "labels": _RASTER_FORMATS,
    "a route": {
        ".csv": Format("outputs.route_csv"),
        ".vtk": Format("outputs.route_vtk"),
        ".mrk.json": Format("outputs.route_slicer"),
        ".geojson": Format("outputs.route_geojson"),
    },
    "tortuosity": {
        ".csv": Format("outputs.tortuosity_table"),
        **dict.fromkeys(FIGURES, Format("outputs.tortuosity_figure", library="matplotlib")),
    },
    "distances": {"": Format("outputs.distance_table")},  # any name will do
}


def known_suffix(path: Path, known: Collection[str], purpose: str) -> str:
    """Return which of the `known` suffixes the name ends in, in any letter case."""
    for suffix in known:
        if path.name.lower().endswith(suffix):
            return suffix
    found = f"unknown suffix {path.suffix!r}" if path.suffix else "no suffix"
    raise Fault(f"{found} for {purpose}; the known ones are {', '.join(known)}")
