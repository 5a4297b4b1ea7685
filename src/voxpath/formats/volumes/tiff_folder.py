"""A folder of TIFF slices in natural order, read lazily."""

import itertools
import re
from collections import Counter
from pathlib import Path

import numpy as np
import tifffile

from voxpath.formats.faults import DAMAGED, Fault, naming_file
from voxpath.formats.volume import Volume, checked_shape
from voxpath.formats.volumes.tiff import AXES, COLOUR, check_alike, paged_values, place_of
from voxpath.formats.volumes.tiff_spacing import read_calibration

_DIGITS = re.compile(r"(\d+)")


def read(path: Path) -> Volume:
    files = _slice_files(path)
    places, first = [], None
    for file in files:
        with naming_file(str(file), DAMAGED), tifffile.TiffFile(file) as tiff:
            page = _only_page(tiff)
            places.append(place_of(page))
            if first is None:
                first, (spacing, unit) = page, read_calibration(tiff, is_slice=True)
        check_alike(file.name, page, files[0].name, first)
    dtype = np.dtype(page.dtype)
    shape = checked_shape((len(files), *page.shape), dtype)
    return Volume(
        paged_values(path, shape, dtype, places), spacing, unit, source=str(path), axes=AXES
    )


def _only_page(tiff: tifffile.TiffFile) -> tifffile.TiffPage:
    if not len(tiff.pages):
        raise Fault(DAMAGED)
    if any(not page.aspage().is_reduced for page in tiff.pages[1:]):
        raise Fault(f"holds {len(tiff.pages)} pages, but a slice in a folder must have one")
    if tiff.pages.first.samplesperpixel > 1:
        raise Fault(COLOUR)
    return tiff.pages.first


def _slice_files(folder: Path) -> list[Path]:
    files = [
        file
        for file in folder.iterdir()
        if file.suffix.lower() in (".tif", ".tiff") and not file.name.startswith(".")
    ]
    if not files:
        raise Fault("the folder holds no .tif or .tiff slices, and is not a Zarr store")
    files.sort(key=lambda file: (_words(file), _numbers(file), file.name))
    _check_one_series(files)
    return files


def _words(file: Path) -> tuple[str, ...]:
    return tuple(_DIGITS.split(file.stem.casefold())[::2])


def _numbers(file: Path) -> tuple[int, ...]:
    return tuple(map(int, _DIGITS.findall(file.stem)))


def _check_one_series(files: list[Path]) -> None:
    """Refuse a stray, doubled or lost slice, any of which would change the rock unseen."""
    if not any(map(_numbers, files)):
        return
    usual, _ = Counter(map(_words, files)).most_common(1)[0]
    example = next(file for file in files if _words(file) == usual)
    for file in files:
        if _words(file) != usual:
            raise Fault(f"{file.name} is not named like {example.name}; move it or rename it")
    neighbours = list(itertools.pairwise(files))
    for before, after in neighbours:
        if _numbers(before) == _numbers(after):
            raise Fault(f"{before.name} and {after.name} have the same number; remove one")
    counters = [run for run in zip(*map(_numbers, files), strict=True) if len(set(run)) > 1]
    if len(counters) == 1:
        steps = np.diff(counters[0])
        # Where most numbers are unused, they are labels and not a count.
        if steps.min() < steps.max() and steps.sum() < 2 * len(steps) * steps.min():
            before, after = neighbours[steps.argmax()]
            raise Fault(f"a slice is missing between {before.name} and {after.name}")
