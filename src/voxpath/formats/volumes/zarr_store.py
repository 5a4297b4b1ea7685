"""Zarr 2 and 3, read lazily. An OME-Zarr image stands for its finest level."""

import asyncio
import json
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import zarr
from numpy.typing import NDArray
from zarr.storage import LocalStore

from voxpath._messages import option
from voxpath.formats.faults import Fault, naming_file
from voxpath.formats.field_store import FieldStore
from voxpath.formats.picking import View, pick_array, view_of
from voxpath.formats.volume import Box, LazyValues, Volume
from voxpath.formats.volumes.labelled import Coordinate, labelled_frame, labelled_view
from voxpath.formats.volumes.ome_zarr import Multiscale

# imagecodecs has codecs for Zarr 2, and in its later releases for Zarr 3, but must be asked.
for _codecs in filter(find_spec, ("imagecodecs.numcodecs", "imagecodecs.zarr")):
    import_module(_codecs).register_codecs(verbose=False)


class _Node(NamedTuple):
    is_array: bool
    is_grid: bool  # an array of two axes or more, unlike a coordinate
    image: Multiscale | None  # if it is a group that describes one


def read(
    path: Path, array: str | int | None = None, pick: Mapping[str, int] | None = None
) -> Volume:
    folder = _chosen_array(path.resolve(), array)
    if (store := FieldStore(folder)).is_ours:
        store.check_finished()
    with naming_file(str(path), "has metadata or a codec that Zarr cannot use"):
        stored = _open(folder)
    warnings: tuple[str, ...] = ()
    if level := _level_at(folder):
        image, name = level
        names = image.axis_names(stored.ndim)
        view = view_of(stored.shape, stored.dtype, names, pick, is_flat="z" not in names)
        frame = image.frame(name, view)
    else:
        dims = _dimension_names(stored)
        view = labelled_view(stored.shape, stored.dtype, dims, pick)
        coordinates = _coordinates(folder, dims, stored.shape)
        frame, warnings = labelled_frame(view, dims, coordinates, dict(stored.attrs))
    chunks = tuple(view.kept(stored.chunks))
    dtype, read_box = stored.dtype.newbyteorder("="), partial(_read_box, stored, view)
    if stored.attrs.get("dtype") == "bool":  # xarray saves those as bytes
        dtype = np.dtype(bool)
    values = LazyValues(str(path), view.shape, dtype, chunks, read_box, decodes_whole_chunks=True)
    return Volume(values, frame, warnings=warnings)


def _open(folder: Path) -> "zarr.Array[Any]":
    return zarr.open_array(LocalStore(folder, read_only=True), mode="r")


def _coordinates(folder: Path, dims: list[str], shape: tuple[int, ...]) -> dict[str, Coordinate]:
    """xarray saves each as an array beside this one, under the name of its axis."""
    beside = (
        {file.name: file for file in folder.parent.iterdir()} if _node_at(folder.parent) else {}
    )
    found = {}
    for dim, length in zip(dims, shape, strict=True):
        node = _node_at(beside[dim]) if dim in beside else None
        if node and node.is_array and (stored := _open(beside[dim])).shape == (length,):
            found[dim] = Coordinate(np.asarray(stored[:]), dict(stored.attrs))
    return found


def _node_at(folder: Path) -> _Node | None:
    """Read a node's own files. Zarr would also open its siblings, and fail if any is unusable."""
    if (folder / "zarr.json").is_file():
        metadata = json.loads((folder / "zarr.json").read_bytes())
        is_array, attributes = metadata.get("node_type") == "array", metadata.get("attributes")
    elif (is_array := (folder / ".zarray").is_file()) or (folder / ".zgroup").is_file():
        metadata = json.loads((folder / ".zarray").read_bytes()) if is_array else {}
        has_attributes = not is_array and (folder / ".zattrs").is_file()
        attributes = json.loads((folder / ".zattrs").read_bytes()) if has_attributes else None
    else:
        return None
    image = None if is_array else Multiscale.described_by(attributes or {})
    return _Node(is_array, len(metadata.get("shape", ())) >= 2, image)


def _chosen_array(root: Path, wanted: str | int | None) -> Path:
    if (node := _node_at(root)) is None:
        raise Fault("not a Zarr store: there is no zarr.json, .zarray or .zgroup in it")
    if node.is_array and wanted is not None:
        raise Fault(f"{option('array')} does not apply: this is one array, not a group")
    if not node.is_array and (wanted is not None or not node.image):
        members = dict(_members(root, enters_images=wanted is not None))
        name = pick_array(sorted(members), wanted)
        root, node = root / name, members[name]
    return root / node.image.finest_level if node.image else root


def _members(group: Path, enters_images: bool, prefix: str = "") -> Iterator[tuple[str, _Node]]:
    """Yield the name of each array and image under a group."""
    for folder in group.iterdir():
        if node := _node_at(folder):
            if node.is_grid or node.image:
                yield prefix + folder.name, node
            if not node.is_array and (enters_images or not node.image):
                yield from _members(folder, enters_images, f"{prefix}{folder.name}/")


def _level_at(folder: Path) -> tuple[Multiscale, str] | None:
    """Return the image that this array is a level of, and the level's name."""
    for group in folder.parents:
        if (node := _node_at(group)) is None:
            break
        if node.image and (name := folder.relative_to(group).as_posix()) in node.image.levels:
            return node.image, name
    return None


def _dimension_names(stored: "zarr.Array[Any]") -> list[str]:
    """Return the names that Zarr 3 or xarray gives the axes, which may be empty."""
    given: Any = getattr(stored.metadata, "dimension_names", None)
    given = given or stored.attrs.get("_ARRAY_DIMENSIONS", ())
    names = [str(name or "") for name in given]
    return names if len(names) == stored.ndim else [""] * stored.ndim


def _read_box(stored: "zarr.Array[Any]", view: View, box: Box) -> NDArray[Any]:
    """Read in an event loop of our own, on a thread in case the caller is running one.

    After a damaged chunk, Zarr's shared loop leaves other reads to print tracebacks at exit.
    A worker that unpickles this function imports the module first, and so has the codecs.
    """
    array = zarr.AsyncArray(stored.metadata, stored.store_path)
    with ThreadPoolExecutor(1) as thread:
        return np.asarray(thread.submit(asyncio.run, array.getitem(view.index(box))).result())
