"""Calling a format's writer, so that its errors and warnings name the output."""

from collections.abc import Callable
from typing import Any

from voxpath._messages import warn
from voxpath.formats.faults import UNWRITABLE, naming_file


def run_writer(name: str, write: Callable[..., str | None], *arguments: Any) -> None:
    """A writer returns a warning if its format loses something, such as the unit."""
    with naming_file(name, UNWRITABLE):
        doubt = write(*arguments)
    if doubt:
        warn(f"{name}: {doubt}")
