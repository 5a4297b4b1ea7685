"""Which run a working folder belongs to. Its name says so, and a rename hands it over at once."""

import hashlib
import os
import socket
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

MACHINE = hashlib.sha256(socket.gethostname().encode()).hexdigest()[:8]
_held_here: set[str] = set()  # the names that runs in this process are using


@contextmanager
def claimed(parent: Path, prefix: str, mode: int = 0o777) -> Iterator[Path]:
    """Yield a folder for this run alone: one that a stopped run left, or else a new one.

    The new name also keeps tasks that are left over from the stopped run from writing there.
    """
    process = psutil.Process()
    owner = f"{MACHINE}-{process.pid}-{process.create_time():.0f}"
    folder = parent / f"{prefix}-{owner}-{uuid.uuid4().hex[:12]}"
    _held_here.add(folder.name)
    try:
        for older in parent.glob(f"{prefix}*"):
            if not folder.exists() and not is_in_use(older):
                with suppress(FileNotFoundError):  # another run was quicker
                    older.rename(folder)
        folder.mkdir(mode, exist_ok=True)
        yield folder
    finally:
        _held_here.remove(folder.name)


def is_in_use(folder: Path) -> bool:
    """Tell whether a run on this machine is still working in a folder."""
    try:
        machine, number, started, _ = folder.name.split("-")[-4:]
        if machine != MACHINE or int(number) == os.getpid():
            return folder.name in _held_here
        process = psutil.Process(int(number))
        # The start time tells it from a later process with the same number.
        is_same = abs(process.create_time() - int(started)) < 5
        return is_same and process.status() != psutil.STATUS_ZOMBIE
    except (ValueError, psutil.NoSuchProcess):
        return False
