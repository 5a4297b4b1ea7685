"""An array or an image in memory, which gives what the file that its library saves would give."""

import sys
from dataclasses import replace
from typing import Any

import numpy as np

from voxpath import judge
from voxpath._messages import brief, option
from voxpath.formats.faults import Fault
from voxpath.formats.picking import Choice, view_of
from voxpath.formats.table import Format
from voxpath.formats.volume import Volume
from voxpath.formats.volumes import dungeon
from voxpath.frame import Frame

# Each class's module and name, and our module that reads it.
_CLASSES = [
    ("nibabel.spatialimages", "SpatialImage", "nifti"),
    ("SimpleITK", "Image", "itk_volume"),
    ("xarray", "DataArray", "labelled"),
    ("xarray", "Dataset", "labelled"),
]


def volume_of_object(given: Any, choice: Choice) -> Volume:
    if isinstance(given, judge.Dungeon):
        return dungeon.volume_of(given, 1)
    for name in ("dungeon", "raw") if hasattr(given, "data_vars") else ("dungeon", "raw", "array"):
        if getattr(choice, name) is not None:
            raise Fault(f"{option(name)} applies only to a file")
    for library, kind, reader in _CLASSES:
        # Whoever has such an object has imported its library, so we never need to.
        if isinstance(given, getattr(sys.modules.get(library), kind, ())):
            image = Format(f"volumes.{reader}")
            volume: Volume = image.load().read_object(given, choice)
            return replace(volume, neighbours=image.neighbours)
    if getattr(given, "attrs", None):
        raise Fault("its attributes would be lost; give its file, or np.asarray of it")
    values = given if isinstance(given, np.ma.MaskedArray) else np.asarray(given)
    if not values.ndim:
        kinds = "a path, or a NumPy, nibabel, SimpleITK or xarray object"
        raise Fault(f"must be {kinds}, not {brief(given)}")
    view = view_of(values.shape, values.dtype, pick=choice.pick)
    return Volume(values[view.index()], Frame.unnamed(len(view.shape)))
