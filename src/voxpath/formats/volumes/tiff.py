"""A stack of pages in one TIFF, read lazily."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray

from voxpath._limits import check_size
from voxpath.formats.faults import DAMAGED, Fault, naming_file, sides
from voxpath.formats.volume import Box, LazyValues, Shape, Volume, checked_shape
from voxpath.formats.volumes.raw import raw_values
from voxpath.formats.volumes.tiff_spacing import read_calibration

Page = tifffile.TiffPage | tifffile.TiffFrame
Place = tuple[Path, int]  # a file, and a page's index in it

AXES = ("page", "row", "column")
COLOUR = "the image is in colour; save it as greyscale"


def read(path: Path) -> Volume:
    with tifffile.TiffFile(path) as tiff:
        # Counting walks the whole chain of pages, which is what finds most truncation.
        if not len(tiff.pages):
            raise Fault(DAMAGED)
        images = [series for series in tiff.series if not series.keyframe.is_reduced] or tiff.series
        if any(_is_colour(tiff, series) for series in images):
            raise Fault(COLOUR)
        values = _one_series(path, tiff, images[0]) if len(images) == 1 else _joined(path, images)
        spacing, unit = read_calibration(tiff)
    return Volume(values, spacing, unit, source=str(path), axes=AXES)


def _is_colour(tiff: tifffile.TiffFile, series: tifffile.TiffPageSeries) -> bool:
    if "C" in series.axes and (tiff.imagej_metadata or {}).get("mode") in ("composite", "color"):
        return True
    # Unless told otherwise, tifffile saves an array of 3 or 4 pages as the planes of one page.
    is_thin_stack = series.kind == "shaped" and series.axes == "SYX"
    return series.keyframe.samplesperpixel > 1 and not is_thin_stack


def _one_series(path: Path, tiff: tifffile.TiffFile, series: tifffile.TiffPageSeries) -> LazyValues:
    shape = checked_shape(series.shape, series.dtype)
    if not series.is_multifile and series.dataoffset is not None:
        return raw_values(path, series.dataoffset, shape, series.dtype.newbyteorder(tiff.byteorder))
    found = [page for page in series if page is not None]
    if len(found) * series.keyframe.size != math.prod(shape):
        raise Fault(f"cut short: pages are missing from the {sides(shape)} cells it claims")
    return paged_values(path, shape, series.dtype, [place_of(page) for page in found])


def _joined(path: Path, images: Sequence[tifffile.TiffPageSeries]) -> LazyValues:
    """Stack pages that were saved one by one, which tifffile takes for separate images."""
    first = images[0].keyframe
    for series in images:
        check_alike(f"page {series.keyframe.index}", series.keyframe, f"page {first.index}", first)
        if series.kind != "generic" and series.size != first.size:
            raise Fault(f"holds {len(images)} separate images; save the one you want by itself")
    places = sorted(place_of(page) for series in images for page in series if page is not None)
    shape = checked_shape((len(places), *first.shape), images[0].dtype)
    return paged_values(path, shape, images[0].dtype, places)


def check_alike(name: str, page: Page, first_name: str, first: Page) -> None:
    if page.shape != first.shape:
        raise Fault(
            f"slices of different sizes: {name} is {sides(page.shape)}, "
            f"but {first_name} is {sides(first.shape)}"
        )
    if page.dtype != first.dtype:
        raise Fault(
            f"slices of different types: {name} is {page.dtype}, but {first_name} is {first.dtype}"
        )


def place_of(page: Page) -> Place:
    """Return where to find the page again, having checked that all its data are there."""
    file = page.parent.filehandle
    ends = [sum(span) for span in zip(page.dataoffsets, page.databytecounts, strict=True)]
    if not ends or max(ends) > file.size:
        raise Fault(f"cut short in page {page.index}")
    return Path(file.path), page.index


def paged_values(path: Path, shape: Shape, dtype: np.dtype[Any], places: list[Place]) -> LazyValues:
    """Return the array that these pages make up, in this order."""
    pages = _Pages(str(path), tuple(places), (shape[0] // len(places), *shape[1:]), dtype)
    return LazyValues(str(path), shape, dtype, pages.page_shape, pages.read)


@dataclass(frozen=True)
class _Pages:
    source: str
    places: tuple[Place, ...]
    page_shape: Shape  # nearly always one plane deep
    dtype: np.dtype[Any]

    def read(self, box: Box) -> NDArray[Any]:
        planes, rows, columns = box
        check_size(self.page_shape, self.dtype.itemsize)
        depth = self.page_shape[0]
        places = self.places[planes.start // depth : (planes.stop - 1) // depth + 1]
        extent = (len(places), depth, rows.stop - rows.start, columns.stop - columns.start)
        block = np.empty(extent, self.dtype)
        targets = iter(block)
        for path, group in itertools.groupby(places, key=lambda place: place[0]):
            name = self.source if path.name == Path(self.source).name else str(path)
            with naming_file(name, DAMAGED), tifffile.TiffFile(path) as tiff:
                for _, index in group:
                    next(targets)[...] = self._decode(tiff.pages[index])[:, rows, columns]
        return block.reshape(-1, *extent[2:])[planes.start % depth :][: planes.stop - planes.start]

    def _decode(self, page: Page) -> NDArray[Any]:
        # On opening a file, tifffile compares only a few of its pages.
        if page.size != math.prod(self.page_shape):
            raise Fault(
                f"slices of different sizes: page {page.index} is {sides(page.shape)}, "
                f"but the first is {sides(self.page_shape[1:])}"
            )
        if page.dtype != self.dtype:
            raise Fault(f"slices of different types: page {page.index} is not {self.dtype}")
        return page.asarray(maxworkers=1).reshape(self.page_shape)
