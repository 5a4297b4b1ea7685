"""Sending an image of labels to the writer of its format. The formats are those of a field."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from voxpath.formats.faults import Fault, naming_file
from voxpath.formats.frame import Frame
from voxpath.formats.outputs.whole_file import whole_file
from voxpath.formats.outputs.writing import run_writer
from voxpath.formats.table import FIELD_FORMATS, known_suffix
from voxpath.formats.volume import FilePath


@contextmanager
def label_writer(
    path: FilePath, inputs: Iterable[FilePath], field_path: FilePath
) -> Iterator[Callable[[NDArray[np.integer], Frame], None]]:
    """Like `field_writer`, for the labels that go with the field at `field_path`."""
    name = os.fspath(path)
    with naming_file(name):
        suffix = known_suffix(Path(path), FIELD_FORMATS, "labels")
        module = FIELD_FORMATS[suffix].load()
        ours, fields = Path(os.path.realpath(path)), Path(os.path.realpath(field_path))
        if ours.is_relative_to(fields) or fields.is_relative_to(ours):
            raise Fault("the field is written there too; choose another output")
    write = module.write_labels if suffix == ".zarr" else module.write
    with whole_file(path, inputs, is_store=suffix == ".zarr") as draft:
        yield partial(run_writer, name, write, draft)
