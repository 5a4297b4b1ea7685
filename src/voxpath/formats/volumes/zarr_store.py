"""Zarr 2 and 3, read lazily."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from numpy.typing import NDArray
from zarr.storage import LocalStore

from voxpath.formats.faults import Fault, pick_array
from voxpath.formats.field_store import FieldStore
from voxpath.formats.volume import Box, LazyValues, Volume, checked_shape, usable_spacing


def read(path: Path, array: str | int | None = None) -> Volume:
    try:
        node: Any = zarr.open(LocalStore(path.absolute(), read_only=True), mode="r")
    except FileNotFoundError:
        raise Fault("not a Zarr store: there is no zarr.json, .zarray or .zgroup in it") from None
    if isinstance(node, zarr.Group):
        members = node.members(max_depth=None)
        names = sorted(name for name, member in members if isinstance(member, zarr.Array))
        node = node[pick_array(str(path), names, array)]
    elif array is not None:
        raise Fault("--array does not apply: this is one array, not a group")
    if (store := FieldStore(path / node.path)).is_ours:
        store.check_finished()
    shape = checked_shape(node.shape, node.dtype)
    values = LazyValues(
        str(path), shape, node.dtype.newbyteorder("="), node.chunks, partial(_read_box, node)
    )
    spacing, unit = usable_spacing(node.attrs.get("spacing")), node.attrs.get("unit")
    return Volume(values, spacing, unit if isinstance(unit, str) else None, source=str(path))


def _read_box(array: "zarr.Array[Any]", box: Box) -> NDArray[Any]:
    """Read in an event loop of our own, on a thread in case the caller is running one.

    After a damaged chunk, Zarr's shared loop leaves the other reads to print tracebacks at exit.
    """
    reading = zarr.AsyncArray(array.metadata, array.store_path).getitem(box)
    with ThreadPoolExecutor(1) as thread:
        return np.asarray(thread.submit(asyncio.run, reading).result())
