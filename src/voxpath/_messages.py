"""Speaking to a user: warnings, and options by the names that this user knows."""

import inspect
import warnings
from contextvars import ContextVar

on_command_line = ContextVar("on_command_line", default=False)


class Doubt(UserWarning):
    """The input allows two readings. The message says which was taken."""


def option(name: str, value: str = "", python_value: str = "") -> str:
    """Write an option as a flag on the command line, and as an argument in Python.

    >>> option("spacing", "2,1,1", "(2, 1, 1)")
    'spacing=(2, 1, 1)'
    """
    if on_command_line.get():
        return f"--{name.replace('_', '-')} {value}".rstrip()
    return f"{name}={python_value or value}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def warn(message: str) -> None:
    """Raise a warning that points to the caller's own line."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("voxpath."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, Doubt, stacklevel=level)
