"""A dataset in an HDF5 file, read lazily."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from voxpath._messages import IN_WORDS
from voxpath.formats.faults import Fault
from voxpath.formats.picking import View, axis_letter, name_a_plane, pick_array, view_of
from voxpath.formats.volume import Box, LazyValues, Volume
from voxpath.frame import Frame, ask_for_spacing, usable_spacing

_SIZE = "element_size_um"  # as Fiji and ilastik write it: z, y, x
_SCALING = {"scale_factor": 1, "add_offset": 0}  # netCDF's attributes, and their neutral values


def read(
    path: Path, array: str | int | None = None, pick: Mapping[str, int] | None = None
) -> Volume:
    with h5py.File(path, "r") as file:
        name = _chosen_dataset(file, array)
        dataset = file[name]
        names = _axis_names(dataset)
        view = view_of(dataset.shape or (), dataset.dtype, names, pick, name_a_plane(names))
        _check_readable(dataset)
        chunks = view.kept(dataset.chunks) if dataset.chunks else (1, *view.shape[1:])
        values = LazyValues(
            str(path),
            view.shape,
            dataset.dtype.newbyteorder("="),
            tuple(chunks),
            _Dataset(path.absolute(), name, view).read,
            decodes_whole_chunks=dataset.id.get_create_plist().get_nfilters() > 0,
        )
        warnings = tuple(
            f"the attribute {key} is not applied; the values are the stored ones"
            for key, neutral in _SCALING.items()
            if np.any(dataset.attrs.get(key, neutral) != neutral)
        )
        return Volume(values, _frame(dataset, view, names), warnings=warnings)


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


def _axis_names(dataset: h5py.Dataset) -> list[str]:
    """Return the names that ilastik or HDF5 itself gives the axes, if they tell those of space."""
    if "axistags" in dataset.attrs:
        given = [axis["key"] for axis in json.loads(dataset.attrs["axistags"])["axes"]]
    else:
        given = [axis.label for axis in dataset.dims]
    names = [axis_letter(name) for name in given]
    tell_space = set("xyz") <= set(names) or name_a_plane(names)
    return names if len(names) == dataset.ndim and tell_space else []


def _frame(dataset: h5py.Dataset, view: View, names: list[str]) -> Frame:
    count = len(view.shape)
    if not names and _SIZE not in dataset.attrs:
        return Frame.unnamed(count)
    frame = Frame.named(view.kept(names) if names else "zyx"[-count:])
    if _SIZE not in dataset.attrs:
        return frame
    sizes = np.ravel(dataset.attrs[_SIZE])
    if sizes.dtype.kind in "iuf" and len(sizes) in (count, 3):
        # By way of text, a float32 0.1 stays 0.1.
        lengths = [float(str(sizes[::-1]["xyz".index(name)])) for name in frame.axes]
        if spacing := usable_spacing(lengths):
            return replace(frame, spacing=spacing, unit="um")
    warning = ask_for_spacing(f"{_SIZE} is not {IN_WORDS[count]} lengths")
    return replace(frame, spacing_needed=warning)


def _check_readable(dataset: h5py.Dataset) -> None:
    settings = dataset.id.get_create_plist()
    for number in range(settings.get_nfilters()):
        code, _, _, name = settings.get_filter(number)
        if not h5py.h5z.filter_avail(code):
            known_as = name.decode(errors="replace") or code
            raise Fault(f"h5py lacks the filter {known_as} that compressed it; save it with gzip")
    # HDF5 would silently put zeros in place of a lost part of a virtual dataset.
    for source in dataset.virtual_sources() if dataset.is_virtual else ():
        own = Path(dataset.file.filename)
        holder = own if source.file_name == "." else own.parent / source.file_name
        if not holder.is_file():
            raise Fault(f"part of its values is in {source.file_name}, which is missing")
        with h5py.File(holder, "r") as file:
            if source.dset_name not in file:
                raise Fault(f"part of its values, {source.dset_name}, is missing from {holder}")


@dataclass(frozen=True)
class _Dataset:
    path: Path
    name: str
    view: View

    def read(self, box: Box) -> NDArray[Any]:
        with h5py.File(self.path, "r") as file:
            return np.asarray(file[self.name][self.view.index(box)])
