"""Whatever goes wrong with a file becomes one line: "FILE: cause"."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from voxpath._limits import TooLargeError

DAMAGED = "damaged or cut short"
UNWRITABLE = "cannot be written"
_MOST_LISTED = 20
_logged_errors: ContextVar[list[str] | None] = ContextVar("logged_errors", default=None)


class FileError(ValueError):
    """A message that begins with the file's name."""


class Fault(ValueError):
    """A cause in our own words, which `naming_file` puts the file's name in front of."""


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
def naming_file(name: str, if_library_fails: str | None = None) -> Iterator[None]:
    """Put a file's name in front of any error, unless it has one already.

    Around our own code, each ValueError is worded for users and is kept. Around a library, say what
    its errors mean, such as DAMAGED. An error that it only logs counts: tifffile logs and reads on.
    """
    logged: list[str] = []
    token = _logged_errors.set(logged if if_library_fails else _logged_errors.get())
    try:
        yield
        if logged:
            raise Fault(if_library_fails)
    except FileError:
        raise
    except MemoryError as error:
        raise TooLargeError(f"{name}: {str(error) or 'out of memory'}") from None
    except ImportError as error:
        raise ImportError(f"{name}: {error}") from None
    except Fault as fault:
        raise FileError(f"{name}: {if_library_fails if logged else fault}") from None
    except Exception as error:
        if (cause := _cause_of(error, if_library_fails)) is None:
            raise
        raise FileError(f"{name}: {cause}") from error
    finally:
        _logged_errors.reset(token)


def _cause_of(error: Exception, if_library_fails: str | None) -> str | None:
    """Return the error in words for a user, or None if it has nothing to do with the file."""
    if isinstance(error, OSError) and error.strerror and not isinstance(error, ConnectionError):
        return error.strerror
    if if_library_fails:
        detail = " ".join(str(error).split())[:120] or type(error).__name__
        return f"{if_library_fails} ({detail})"
    return str(error) if isinstance(error, ValueError) else None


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
