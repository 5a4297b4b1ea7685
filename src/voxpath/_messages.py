"""The wording that messages share: options as this user types them, numbers and warnings."""

import inspect
import warnings
from collections.abc import Iterable
from contextvars import ContextVar

on_command_line = ContextVar("on_command_line", default=False)
IN_WORDS = {2: "two", 3: "three", 4: "four", 6: "six"}


class InputWarning(UserWarning):
    """Something about the input that a user should know."""


def worded(for_shell: str, for_python: str) -> str:
    return for_shell if on_command_line.get() else for_python


def option(name: str, value: str = "", python_value: str = "") -> str:
    """Write an option as a flag on the command line, and as an argument in Python.

    >>> option("spacing", "2,1,1", "(2, 1, 1)")
    'spacing=(2, 1, 1)'
    """
    flag = f"--{name.replace('_', '-')} {value}".rstrip()
    return worded(flag, f"{name}={python_value or value}")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def brief(given: object) -> str:
    """Show a faulty argument in part of one line."""
    return " ".join(repr(given).split())[:80]


def shape_text(shape: Iterable[int]) -> str:
    return " x ".join(map(str, shape))


def written(numbers: Iterable[float]) -> str:
    return ",".join(f"{number:.7g}" for number in numbers)


def with_unit(length: float, unit: str | None, digits: int) -> str:
    return f"{length:.{digits}g} {unit or ''}".rstrip()


def typeset(unit: str | None) -> str:
    """Spell a unit for a picture. Files and tables keep to ASCII."""
    return "\u00b5m" if unit == "um" else printable(unit or "")


def printable(text: str) -> str:
    """A name may hold control characters, or bytes that no encoding can write."""
    return "".join(letter if letter.isprintable() else "\ufffd" for letter in text)


def conditions(limit: float | None, radius: float, is_cost_weighted: bool) -> str:
    """Return what must follow "no route" for it to be true, since there may be one without these.

    >>> "no route" + conditions(12, 1.5, is_cost_weighted=False)
    'no route for a radius of 1.5 within the limit of 12'
    """
    words = f" for a radius of {radius:g}" if radius else ""
    if limit is not None:
        kind = "cost-weighted limit" if is_cost_weighted else "limit"
        words += f" within the {kind} of {limit:.10g}"
    return words


def warn(message: str) -> None:
    """Raise a warning that points to the caller's own line."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("voxpath."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, InputWarning, stacklevel=level)
