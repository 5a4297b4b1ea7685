"""The pages of a stack, in one TIFF or many, as an array that is decoded when it is read."""

import itertools
import math
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tifffile
from numpy.typing import NDArray

from voxpath._limits import check_size
from voxpath.formats.faults import DAMAGED, Fault, check_same_size, naming_file
from voxpath.formats.picking import View
from voxpath.formats.volume import Box, LazyValues, Shape, read_flat

Page = tifffile.TiffPage | tifffile.TiffFrame


class PageAddress(NamedTuple):
    file: str
    number: int
    offset: int | None  # of its tags; it saves walking there from the first page


def address_of(page: Page) -> PageAddress:
    """Return where to find the page again, having checked that all its data are there."""
    file = page.parent.filehandle
    ends = [sum(span) for span in zip(page.dataoffsets, page.databytecounts, strict=True)]
    if not ends or max(ends) > file.size:
        raise Fault(f"cut short in page {page.index}")
    # tifffile mends the tags of some microscopes' files, as it walks them.
    is_mended = page.is_virtual or page.parent.is_lsm or page.parent.is_ndpi
    return PageAddress(file.path, page.index, None if is_mended else page.offset)


def check_alike(name: str, page: Page, first_name: str, first: Page) -> None:
    check_same_size(name, page.shape, first_name, first.shape)
    if page.dtype != first.dtype:
        raise Fault(
            f"slices of different types: {name} is {page.dtype}, but {first_name} is {first.dtype}"
        )


def paged_values(
    path: Path, view: View, dtype: np.dtype[Any], addresses: list[PageAddress], page_size: int
) -> LazyValues:
    """Return a view of the array that these pages make up, in this order."""
    stored, index = view.stored_shape, view.index()
    # The first axes number the pages, and the others lie within each.
    split = next(at for at in range(len(stored), -1, -1) if math.prod(stored[at:]) >= page_size)
    numbers = np.arange(len(addresses)).reshape(stored[:split])[index[:split]]
    if np.ndim(numbers) > 1 and np.size(numbers) > len(numbers):
        raise Fault("its pages do not hold whole slices; save it with the axes in the order ZCYX")
    chosen = tuple(addresses[number] for number in np.ravel(numbers))
    is_flat = len(view.shape) == 2
    depth, height, width = (1, *view.shape) if is_flat else view.shape
    part = (depth // len(chosen), height, width)
    pages = _Pages(str(path), chosen, stored[split:], index[split:], part, dtype)
    chunks, read_box = (part[1:], partial(read_flat, pages.read)) if is_flat else (part, pages.read)
    return LazyValues(str(path), view.shape, dtype, chunks, read_box, decodes_whole_chunks=True)


@dataclass(frozen=True)
class _Pages:
    source: str
    addresses: tuple[PageAddress, ...]
    page_shape: tuple[int, ...]
    index_in_page: tuple[int | slice, ...]
    part_shape: Shape  # of what each page gives, which is nearly always one plane
    dtype: np.dtype[Any]

    def read(self, box: Box) -> NDArray[Any]:
        planes, rows, columns = box
        check_size(self.page_shape, self.dtype.itemsize)
        depth = self.part_shape[0]
        addresses = self.addresses[planes.start // depth : (planes.stop - 1) // depth + 1]
        extent = (len(addresses), depth, rows.stop - rows.start, columns.stop - columns.start)
        block = np.empty(extent, self.dtype)
        targets = iter(block)
        for file, group in itertools.groupby(addresses, key=lambda address: address.file):
            name = self.source if Path(file).name == Path(self.source).name else file
            with naming_file(name, DAMAGED), tifffile.TiffFile(file) as tiff:
                for address in group:
                    next(targets)[...] = self._decode(_page_at(tiff, address))[:, rows, columns]
        return block.reshape(-1, *extent[2:])[planes.start % depth :][: planes.stop - planes.start]

    def _decode(self, page: Page) -> NDArray[Any]:
        # On opening a file, tifffile compares only a few of its pages.
        if page.size != math.prod(self.page_shape):  # the shapes may differ by axes of length 1
            check_same_size(f"page {page.index}", page.shape, "the first", self.page_shape)
        if page.dtype != self.dtype:
            raise Fault(f"slices of different types: page {page.index} is not {self.dtype}")
        whole = page.asarray(maxworkers=1).reshape(self.page_shape)
        return whole[self.index_in_page].reshape(self.part_shape)


def _page_at(tiff: tifffile.TiffFile, address: PageAddress) -> Page:
    if address.offset is None or not address.number:
        return tiff.pages[address.number]
    tiff.filehandle.seek(address.offset)
    return tifffile.TiffPage(tiff, index=address.number)
