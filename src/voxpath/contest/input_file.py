"""The file that a program gets as standard input, and whether it was read.

Unlike a pipe, a file can be mapped into memory, and need not be read to its end.
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

_LONG_AGO = 1_000_000_000  # a time of last access, in the year 2001, that any read replaces


@contextmanager
def input_file(text: str) -> Iterator[IO[bytes]]:
    with _nameless_file() as file:
        file.write(text.encode())
        file.seek(0)
        if os.utime in os.supports_fd:
            os.utime(file.fileno(), (_LONG_AGO, _LONG_AGO))
        yield file


def is_surely_unread(file: IO[bytes]) -> bool:
    """Tell whether nobody has read the file. If in doubt, say no.

    Its position is no proof, since mmap and /dev/stdin leave that at 0. But they do change its
    time of last access, if the file system keeps one, which a read of our own shows.
    """
    descriptor = file.fileno()
    if os.lseek(descriptor, 0, os.SEEK_CUR) or os.fstat(descriptor).st_atime != _LONG_AGO:
        return False
    os.read(descriptor, 1)
    return os.fstat(descriptor).st_atime != _LONG_AGO


def _nameless_file() -> IO[bytes]:
    """Prefer a file in memory, since many disks are set to keep no times of access."""
    if sys.platform == "linux":
        with suppress(AttributeError, OSError):  # an old or restricted system
            return open(os.memfd_create("input"), "w+b")
    return tempfile.TemporaryFile()
