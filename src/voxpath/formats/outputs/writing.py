"""Sending a result to the writer of its format. `kind` is a key of `OUTPUT_FORMATS`."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from voxpath._messages import warn
from voxpath.formats.faults import UNWRITABLE, FileError, naming_file
from voxpath.formats.outputs.raster import checked_fill
from voxpath.formats.outputs.whole_file import whole_file
from voxpath.formats.table import OUTPUT_FORMATS, known_suffix
from voxpath.formats.volume import FilePath


@contextmanager
def writing(path: FilePath, kind: str, inputs: Iterable[FilePath]) -> Iterator[Callable[..., None]]:
    """Check the output, and yield what writes it. The file appears on leaving."""
    name = os.fspath(path)
    with naming_file(name):
        suffix = known_suffix(Path(path), OUTPUT_FORMATS[kind], kind)
        writer = OUTPUT_FORMATS[kind][suffix].load()
    with whole_file(path, inputs, is_store=suffix == ".zarr") as draft:

        def write(*result: Any) -> None:
            with naming_file(name, UNWRITABLE):
                warning = writer.write(draft, *result)
            if warning:
                warn(f"{name}: {warning}")

        yield write


def save(path: FilePath, kind: str, inputs: Iterable[FilePath], *result: Any) -> None:
    with writing(path, kind, inputs) as write:
        write(*result)


def check_output(path: FilePath | None, kind: str, inputs: Iterable[FilePath]) -> None:
    """Refuse now what could not be saved after the search."""
    if path is not None:
        with writing(path, kind, inputs):
            pass


def check_field_output(
    path: FilePath, inputs: Sequence[FilePath], fill: float | None, nearest: FilePath | None
) -> None:
    """Like `check_output`, for a field and any labels that go with it."""
    if fill is not None:
        checked_fill(fill)
    check_output(path, "a field", inputs)
    if nearest is not None:
        labels, field = Path(os.path.realpath(nearest)), Path(os.path.realpath(path))
        if labels.is_relative_to(field) or field.is_relative_to(labels):
            raise FileError(nearest, "the field is written there too; choose another output")
        check_output(nearest, "labels", inputs)
