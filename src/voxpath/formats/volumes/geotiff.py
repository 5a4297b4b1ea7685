"""A GeoTIFF: one band of a map, read lazily by GDAL. Cells with no data are masked."""

import math
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
import rasterio.warp
from numpy.typing import NDArray
from rasterio.crs import CRS
from rasterio.enums import ColorInterp
from rasterio.errors import RasterioIOError
from rasterio.io import DatasetReader
from rasterio.session import DummySession
from rasterio.windows import Window

from voxpath._messages import option, printable, written
from voxpath.formats.faults import DAMAGED, ChoiceNeeded, Fault
from voxpath.formats.picking import pick_example, view_of
from voxpath.formats.volume import Box, LazyValues, Volume
from voxpath.formats.volumes.shades import picture_frame
from voxpath.frame import Frame, ask_for_spacing, is_usable, sides_of, usual_unit

_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
# Side files that GDAL reads, by what follows the map's name without its suffix, or with it.
_SIDE_RASTERS = (".msk", ".ovr")
_SIDE_FILES = (*_SIDE_RASTERS, ".aux.xml", ".aux", ".tfw", ".tifw", ".tiffw", ".wld", ".tab")
# Projections that are made for measuring stay within this. Web Mercator does not, past 18 degrees.
_MOST_STRETCH = 0.05
_DEGREES, _EARTH_CENTRED = "EPSG:4326", "EPSG:4978"


def read(path: Path, pick: Mapping[str, int] | None = None) -> Volume:
    path = path.absolute()  # so that GDAL takes no part of it for an address, and workers find it
    side_files = _side_files(path)
    with _opened(path) as dataset:
        if dataset.tags(ns="OVERVIEWS"):  # GDAL would open that file, wherever it is
            raise Fault("names another file for its overviews; copy it with gdal_translate")
        if pages := dataset.subdatasets:
            raise Fault(f"holds {len(pages)} separate maps; save the one you want by itself")
        band = _Band.picked(path, dataset, pick or {})
        values = LazyValues(
            str(path),
            dataset.shape,
            band.dtype,
            dataset.block_shapes[band.number - 1],
            band.read,
            decodes_whole_chunks=dataset.compression is not None,
            has_mask=True,
        )
        return Volume(values, _frame_of(dataset), files=side_files)


@contextmanager
def quiet_gdal(**settings: str) -> Iterator[None]:
    """Send GDAL's messages to Python's logging, and not to standard error."""
    # rasterio warns of a map with no place, or with two kinds of mask. We handle both.
    ours = r"voxpath\.formats\.\w+\.geotiff"
    warnings.filterwarnings("ignore", category=UserWarning, module=ours)
    with rasterio.Env(session=DummySession(), **settings):
        yield


def crs_difference(first: str, second: str) -> tuple[str, str] | None:
    """Return the names of two coordinate systems, given as WKT, unless they are the same."""
    with quiet_gdal():
        one, other = (_without_heights(CRS.from_wkt(wkt)) for wkt in (first, second))
        if one == other or (one.to_authority() and one.to_authority() == other.to_authority()):
            return None
        return _name_of(one), _name_of(other)


def _without_heights(crs: CRS) -> CRS:
    parts = crs.to_dict(projjson=True).get("components")
    return CRS.from_dict(parts[0]) if parts else crs


def _name_of(crs: CRS) -> str:
    return ":".join(crs.to_authority() or ()) or printable(crs.to_proj4()) or "a local system"


@contextmanager
def _opened(path: Path) -> Iterator[DatasetReader]:
    try:
        with quiet_gdal(), DatasetReader(str(path), driver="GTiff", sharing=False) as dataset:
            yield dataset
    except RasterioIOError as error:
        path.open("rb").close()  # the system has a clearer word for a file that cannot be opened
        cause: BaseException = error
        while cause.__cause__:  # rasterio puts GDAL's first message last
            cause = cause.__cause__
        detail = " ".join(str(cause).replace(f"{path}:", "").split())
        raise Fault(f"{DAMAGED} ({printable(detail)[:120]})") from error


def _side_files(path: Path) -> tuple[str, ...]:
    names = {(stem + end).lower() for stem in (path.name, path.stem) for end in _SIDE_FILES}
    files = sorted(file for file in path.parent.iterdir() if file.name.lower() in names)
    for file in files:
        if file.suffix.lower() in _SIDE_RASTERS:  # GDAL would open these in any format
            with file.open("rb") as stream:
                if stream.read(4) not in _TIFF_SIGNATURES:
                    raise Fault(f"its side file {file.name} is not a TIFF; remove it")
    return tuple(map(str, files))


@dataclass(frozen=True)
class _Band:
    """It opens the file for each box, so threads and workers can share it."""

    path: Path
    number: int  # from 1, as GDAL counts
    alpha_numbers: tuple[int, ...]
    stored_type: np.dtype[Any]
    scale: float
    offset: float

    @classmethod
    def picked(cls, path: Path, dataset: DatasetReader, pick: Mapping[str, int]) -> "_Band":
        meanings = dict(zip(dataset.indexes, dataset.colorinterp, strict=True))
        alphas = tuple(at for at in meanings if meanings[at] == ColorInterp.alpha and at > 1)
        if (count := dataset.count - len(alphas)) > 1 and "c" not in pick:
            raise ChoiceNeeded(f"has {count} bands; pick one, from 0, as in {pick_example('c')}")
        stored_type = np.dtype(dataset.dtypes[0].replace("complex_int16", "complex64"))
        view = view_of((dataset.count, *dataset.shape), stored_type, "cyx", {"c": 0, **pick}, True)
        index = view.held[0] or 0
        scale, offset = dataset.scales[index], dataset.offsets[index]
        if not (scale and math.isfinite(scale) and math.isfinite(offset)):
            raise Fault(f"its scale of {scale:g} and offset of {offset:g} cannot be applied")
        return cls(path, index + 1, alphas, stored_type, scale, offset)

    @property
    def is_scaled(self) -> bool:
        return (self.scale, self.offset) != (1, 0)

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(np.float64) if self.is_scaled else self.stored_type

    def read(self, box: Box) -> NDArray[Any]:
        window = Window.from_slices(*box)
        with _opened(self.path) as dataset:
            stored = dataset.read(self.number, window=window)
            is_missing = dataset.read_masks(self.number, window=window) == 0
            # GDAL's mask heeds just one of a stored mask, the no-data value and an alpha band.
            if (no_data := dataset.nodatavals[self.number - 1]) is not None:
                with np.errstate(over="ignore"):
                    is_missing |= stored == no_data
            for number in self.alpha_numbers:
                is_missing |= dataset.read(number, window=window) == 0
        return np.ma.MaskedArray(self._scaled(stored), is_missing | np.isnan(stored))

    def _scaled(self, stored: NDArray[Any]) -> NDArray[Any]:
        if not self.is_scaled:
            return stored
        with np.errstate(over="ignore"):  # no-data is often the lowest number that there is
            values = stored.astype(np.float64) * self.scale + self.offset
        if stored.dtype.kind == "f":
            return values
        # Rounded to a billionth of a step, so that 3 times 0.1 is 0.3.
        return np.round(values, 9 - math.floor(math.log10(abs(self.scale))))


def _frame_of(dataset: DatasetReader) -> Frame:
    crs, frame = dataset.crs, replace(picture_frame(2), crs="")
    if dataset.transform.is_identity:  # which is how GDAL says that there is none
        if dataset.gcps[0] or dataset.rpcs:
            raise Fault(
                "is placed by control points, so its cells have no one size; "
                "resample it onto a regular grid with gdalwarp"
            )
        cause = "names a CRS but has no transform, so its cells have no size"
        return replace(frame, spacing_needed=ask_for_spacing(cause)) if crs else frame
    if crs and crs.is_geographic:
        west, south, east, north = dataset.bounds
        zone = _utm_zone_at((west + east) / 2, (south + north) / 2)
        raise Fault(
            f"its cells are measured in degrees ({_name_of(crs)}), which are no length; "
            f"project it first, as with gdalwarp -t_srs {zone}"
        )
    # GDAL goes from the column and row of a cell's corner, even for PixelIsPoint.
    affine = np.reshape(dataset.transform, (3, 3)) @ [[0, 1, 0.5], [1, 0, 0.5], [0, 0, 1]]
    if not is_usable(affine):
        raise Fault("its transform gives the cells no size; set one with gdal_edit")
    return replace(
        frame,
        spacing=tuple(float(f"{side:.15g}") for side in sides_of(affine)),
        unit=_unit_of(crs) if crs else None,
        placement=affine,
        is_z_up=True,
        spacing_needed=_why_stretched(dataset, affine) if crs and crs.is_projected else None,
        crs=crs.to_wkt(version="WKT2_2019") if crs else "",
    )


def _unit_of(crs: CRS) -> str | None:
    name = crs.units_factor[0]
    return None if name == "unknown" else usual_unit(name)


def _why_stretched(dataset: DatasetReader, affine: NDArray[np.float64]) -> str | None:
    """Compare a cell in the middle of the map with the ground that it stands for."""
    crs, (row, column) = dataset.crs, np.divide(dataset.shape, 2)
    xs, ys, _ = affine @ [[row, row + 1, row], [column, column, column + 1], [1, 1, 1]]
    try:
        points = np.transpose(rasterio.warp.transform(crs, _EARTH_CENTRED, xs, ys, [0, 0, 0]))
        (longitude, *_), (latitude, *_) = rasterio.warp.transform(crs, _DEGREES, xs, ys)
    except Exception:  # GDAL's errors have no public class; this map lies nowhere on the Earth
        return None
    ratios = sides_of(affine) * crs.units_factor[1] / np.linalg.norm(points[1:] - points[0], axis=1)
    if not _MOST_STRETCH < (stretch := np.abs(ratios - 1).max()) < math.inf:
        return None
    sides = written(sides_of(affine))
    return (
        f"lengths in {_name_of(crs)} are {stretch:.0%} off those on the ground here; project it "
        f"first, as with gdalwarp -t_srs {_utm_zone_at(longitude, latitude)}, or to measure on "
        f"the map itself give {option('spacing', sides, f'({sides})')}"
    )


def _utm_zone_at(longitude: float, latitude: float) -> str:
    zone = int((longitude + 180) % 360 // 6) + 1
    return f"EPSG:{(32600 if latitude >= 0 else 32700) + zone}"
