"""Whatever goes wrong with a file becomes one line: "FILE: cause"."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from voxpath._limits import TooLargeError
from voxpath._messages import shape_text
from voxpath.frame import PlaceNeeded

DAMAGED = "damaged or cut short"
UNWRITABLE = "cannot be written"
COLOUR = "the image is in colour; save it as greyscale"
_logged_errors: ContextVar[list[str] | None] = ContextVar("logged_errors", default=None)


class FileError(ValueError):
    """An error whose message begins with the file's name."""

    def __init__(self, file: object, cause: object) -> None:
        self.file = str(file)
        super().__init__(self.file, str(cause))

    def __str__(self) -> str:
        return ": ".join(self.args)


class Fault(ValueError):
    """A cause in our own words, which `naming_file` puts the file's name in front of."""


class ChoiceNeeded(Fault):
    """The file holds several grids, and none was picked."""


class ChannelNeeded(ChoiceNeeded):
    """The image is in colour, and no channel was picked."""


def _divert(record: logging.LogRecord) -> bool:
    """Hold back what a library logs while it works for us, and only then."""
    errors = _logged_errors.get()
    if errors is not None and record.levelno >= logging.ERROR:
        errors.append(record.getMessage())
    return errors is None


for _logger in ("tifffile", "imagecodecs", "nibabel.global"):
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
        raise FileError(name, if_library_fails if logged else fault) from fault
    except Exception as error:
        if (cause := _cause_of(error, if_library_fails)) is None:
            raise
        raise FileError(name, cause) from error
    finally:
        _logged_errors.reset(token)


def _cause_of(error: Exception, if_library_fails: str | None) -> str | None:
    """Return the error in words for a user, or None if it has nothing to do with the file."""
    if isinstance(error, OSError) and error.strerror and not isinstance(error, ConnectionError):
        return error.strerror
    if if_library_fails and not isinstance(error, PlaceNeeded):
        detail = " ".join(str(error).split())[:120] or type(error).__name__
        return f"{if_library_fails} ({detail})"
    return str(error) if isinstance(error, ValueError) else None


def check_same_size(
    name: str, size: tuple[int, ...], first_name: str, first_size: tuple[int, ...]
) -> None:
    """Refuse a slice that cannot be stacked on the first."""
    if size != first_size:
        raise Fault(
            f"slices of different sizes: {name} is {shape_text(size)}, "
            f"but {first_name} is {shape_text(first_size)}"
        )
