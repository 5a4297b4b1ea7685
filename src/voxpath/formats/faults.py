"""Whatever goes wrong with a file becomes one line: "FILE: cause"."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from voxpath._limits import TooLargeError

DAMAGED = "damaged or cut short"
_MOST_LISTED = 20
_logged_errors: ContextVar[list[str] | None] = ContextVar("logged_errors", default=None)


class FileError(ValueError):
    """A message that begins with the file's name."""


class Fault(ValueError):
    """A cause in our own words, which `blaming` puts the file's name in front of."""


class ChoiceNeededError(FileError):
    """The file holds several grids, and none was picked."""


def _divert(record: logging.LogRecord) -> bool:
    """Hold back what a library logs while it works for us, and only then."""
    errors = _logged_errors.get()
    if errors is not None and record.levelno >= logging.ERROR:
        errors.append(record.getMessage())
    return errors is None


for _logger in ("tifffile", "nibabel.global"):
    logging.getLogger(_logger).addFilter(_divert)


@contextmanager
def blaming(source: str, failure: str = DAMAGED) -> Iterator[None]:
    """Name `source` in any error. A logged error counts: tifffile logs one and reads on."""
    errors: list[str] = []
    token = _logged_errors.set(errors)
    try:
        yield
        if errors:
            raise Fault(failure)
    except FileError:
        raise
    except Fault as fault:
        raise FileError(f"{source}: {failure if errors else fault}") from None
    except MemoryError as error:
        raise TooLargeError(f"{source}: {str(error) or 'out of memory'}") from None
    except ImportError as error:
        raise ImportError(f"{source}: {error}") from None
    except Exception as error:
        detail = " ".join(str(error).split())[:120] or type(error).__name__
        cause = getattr(error, "strerror", None) or f"{failure} ({detail})"
        raise FileError(f"{source}: {cause}") from error
    finally:
        _logged_errors.reset(token)


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Name `source` in an error that is already in our own words."""
    try:
        yield
    except FileError:
        raise
    except TooLargeError as error:
        raise TooLargeError(f"{source}: {error}") from None
    except ValueError as error:
        raise FileError(f"{source}: {error}") from None


def sides(shape: Iterable[int]) -> str:
    return " x ".join(map(str, shape))


def pick_array(source: str, names: list[str], wanted: str | int | None) -> str:
    """Return the name that `--array` picks, which may be left out if there is only one."""
    listed = ", ".join(names[:_MOST_LISTED]) + (", ..." if len(names) > _MOST_LISTED else "")
    if not names:
        raise Fault("holds no arrays")
    if wanted is None and len(names) > 1:
        raise ChoiceNeededError(
            f"{source}: holds {len(names)} arrays ({listed}); pick one with --array NAME"
        )
    if wanted is not None and str(wanted) not in names:
        raise Fault(f"no array is called {str(wanted)!r}; --array takes one of: {listed}")
    return names[0] if wanted is None else str(wanted)
