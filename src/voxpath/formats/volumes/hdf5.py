"""A dataset in an HDF5 file, read lazily."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from voxpath._messages import IN_WORDS
from voxpath.formats.faults import Fault
from voxpath.formats.picking import View, pick_array
from voxpath.formats.volume import Box, LazyValues, Volume
from voxpath.formats.volumes.labelled import Coordinate, labelled
from voxpath.formats.volumes.packing import Packing, as_text
from voxpath.frame import Frame, ask_for_spacing, usable_spacing

_SIZE = "element_size_um"  # as Fiji and ilastik write it: z, y, x
_NO_COORDINATE = "This is a netCDF dimension but not a netCDF variable"  # how its NAME begins
_MOST_NESTED = 16  # virtual datasets within each other; more are taken for a loop


def read(
    path: Path, array: str | int | None = None, pick: Mapping[str, int] | None = None
) -> Volume:
    with h5py.File(path, "r") as file:
        name = _chosen_dataset(file, array)
        dataset = file[name]
        dims, coordinates = _axes(dataset)
        view, frame = labelled(dataset.shape or (), dataset.dtype, dims, coordinates, {}, pick)
        if _SIZE in dataset.attrs and (not frame.spacing or frame.spacing_needed):
            frame = _with_element_size(frame, np.ravel(dataset.attrs[_SIZE]))
        files = sorted(set(_checked_files(dataset)) - {path.absolute()})
        chunks = view.kept(dataset.chunks) if dataset.chunks else (1, *view.shape[1:])
        values = LazyValues(
            str(path),
            view.shape,
            dataset.dtype.newbyteorder("="),
            tuple(chunks),
            _Dataset(path.absolute(), name, view).read,
            decodes_whole_chunks=dataset.id.get_create_plist().get_nfilters() > 0,
        )
        values = Packing.of(dataset.attrs).applied_to(values)
        return Volume(values, frame, files=tuple(map(str, files)))


def _chosen_dataset(file: h5py.File, wanted: str | int | None) -> str:
    """Tables and single numbers often lie beside a volume, and are not offered."""
    if wanted is not None and isinstance(file.get(str(wanted)), h5py.Dataset):
        return str(wanted)
    names: list[str] = []
    file.visit(names.append)
    datasets = [name for name in names if isinstance(file[name], h5py.Dataset)]
    volumes = [name for name in datasets if file[name].ndim >= 3]
    images = [name for name in datasets if file[name].ndim == 2]
    return pick_array(volumes or images or datasets, wanted)


def _axes(dataset: h5py.Dataset) -> tuple[list[str], dict[str, Coordinate]]:
    """Return the names that ilastik or HDF5 itself gives the axes, and their dimension scales."""
    tags = json.loads(dataset.attrs["axistags"])["axes"] if "axistags" in dataset.attrs else []
    dims, coordinates = [], {}
    for number, axis in enumerate(dataset.dims if dataset.shape else ()):
        name = tags[number]["key"] if len(tags) == dataset.ndim else axis.label
        if len(axis):
            scale = axis[0]
            title = as_text(scale.attrs.get("NAME", ""))
            is_bare = title.startswith(_NO_COORDINATE)
            name = name or (title if title and not is_bare else scale.name.rpartition("/")[2])
            if not is_bare and scale.shape == (dataset.shape[number],):
                coordinates[name] = Coordinate(scale[()], dict(scale.attrs))
        dims.append(name)
    if coordinates:  # which are found by name
        dims = [name or f"axis{number}" for number, name in enumerate(dims)]
    return dims, coordinates


def _with_element_size(frame: Frame, sizes: NDArray[Any]) -> Frame:
    count = len(frame.axes)
    frame = frame if frame.is_xyz_stated else Frame.named("zyx"[-count:])
    if sizes.dtype.kind in "iuf" and len(sizes) in (count, 3):
        # By way of text, a float32 0.1 stays 0.1.
        lengths = [float(str(sizes[::-1]["xyz".index(name)])) for name in frame.runs_along]
        if spacing := usable_spacing(lengths):
            return replace(frame, spacing=spacing, unit="um", placement=None, spacing_needed=None)
    cause = f"{_SIZE} is not {IN_WORDS[count]} lengths"
    return replace(frame, spacing_needed=ask_for_spacing(cause))


def _checked_files(dataset: h5py.Dataset, nesting: int = 0) -> Iterator[Path]:
    """Yield each file that holds some of the values. HDF5 would put zeros in place of lost ones."""
    own = Path(dataset.file.filename).absolute()
    yield own
    _check_filters(dataset)
    left = dataset.nbytes
    for name, offset, size in dataset.external or ():
        holder, taken = Path(name).absolute(), min(size, left)  # HDF5 looks in the current folder
        left -= taken
        if taken and not (holder.is_file() and holder.stat().st_size >= offset + taken):
            raise Fault(f"part of its values is in {name}, which is missing or cut short")
        yield holder
    sources = dataset.virtual_sources() if dataset.is_virtual else ()
    if nesting > _MOST_NESTED:
        raise Fault("damaged: a virtual dataset is made from itself")
    for name, member in sorted({(source.file_name, source.dset_name) for source in sources}):
        holder = own if name == "." else own.parent / name
        if not holder.is_file():
            raise Fault(f"part of its values is in {name}, which is missing")
        yield holder
        with h5py.File(holder, "r") as file:
            if not isinstance(file.get(member), h5py.Dataset):
                raise Fault(f"part of its values, {member}, is missing from {holder}")
            yield from _checked_files(file[member], nesting + 1)


def _check_filters(dataset: h5py.Dataset) -> None:
    settings = dataset.id.get_create_plist()
    for number in range(settings.get_nfilters()):
        code, _, _, name = settings.get_filter(number)
        if not h5py.h5z.filter_avail(code):
            known_as = name.decode(errors="replace") or code
            raise Fault(f"h5py lacks the filter {known_as} that compressed it; save it with gzip")


@dataclass(frozen=True)
class _Dataset:
    path: Path
    name: str
    view: View

    def read(self, box: Box) -> NDArray[Any]:
        with h5py.File(self.path, "r") as file:
            return np.asarray(file[self.name][self.view.index(box)])
