"""Sending a field to the writer of its format."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from voxpath.formats.faults import UNWRITABLE, naming_file
from voxpath.formats.outputs.whole_file import whole_file
from voxpath.formats.table import FIELD_FORMATS, known_suffix
from voxpath.formats.volume import FilePath, Volume
from voxpath.grid import Field

WriteField = Callable[[Field, Sequence[float], Volume], None]


@contextmanager
def field_writer(path: FilePath, inputs: Iterable[FilePath]) -> Iterator[WriteField]:
    """Check the output now, and yield a function that writes the field after the search."""
    name = os.fspath(path)
    with naming_file(name):
        module = FIELD_FORMATS[known_suffix(Path(path), FIELD_FORMATS, "a field")].load()
    with whole_file(path, inputs) as draft:

        def write(field: Field, spacing: Sequence[float], like: Volume) -> None:
            with naming_file(name, UNWRITABLE), warnings.catch_warnings(action="ignore"):
                module.write(draft, field, tuple(map(float, spacing)), like)

        yield write
