"""Sending a route to the writer of its format."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from voxpath.formats.faults import naming_file
from voxpath.formats.measures import MeasuredRoute
from voxpath.formats.outputs.whole_file import whole_file
from voxpath.formats.outputs.writing import run_writer
from voxpath.formats.table import ROUTE_FORMATS, known_suffix
from voxpath.formats.volume import FilePath


class _NothingWritten(Exception):
    """Leaves `whole_file` without touching the output."""


@contextmanager
def route_writer(
    path: FilePath, inputs: Iterable[FilePath]
) -> Iterator[Callable[[MeasuredRoute], None]]:
    """Check the output now, and yield a function that writes the route, if one is found."""
    name = os.fspath(path)
    with naming_file(name):
        module = ROUTE_FORMATS[known_suffix(Path(path), ROUTE_FORMATS, "a route")].load()
    with suppress(_NothingWritten), whole_file(path, inputs) as draft:
        yield partial(run_writer, name, module.write, draft)
        if not draft.exists():
            raise _NothingWritten
