"""Getting what was written onto the disk, so that a power cut cannot lose it after a rename."""

import errno
import os
from pathlib import Path


def flush(path: Path) -> None:
    """Flush a file, or the names in a folder."""
    if os.name == "nt" and path.is_dir():  # Windows cannot open a folder
        return
    try:
        descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    except PermissionError:  # a folder may let us add to it, and not read it
        return
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # some file systems cannot
            raise
    finally:
        os.close(descriptor)


def flush_all(path: Path) -> None:
    """Flush a file, or a folder and all that it holds."""
    for entry in (*path.rglob("*"), path):
        flush(entry)
