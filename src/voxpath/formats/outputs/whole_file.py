"""Writing a result so that it appears whole or not at all, and harms nothing else."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from voxpath.formats.faults import UNWRITABLE, Fault, FileError, naming_file
from voxpath.formats.field_store import FieldStore
from voxpath.formats.outputs.flushing import flush, flush_all
from voxpath.formats.volume import FilePath

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def whole_file(
    path: FilePath, inputs: Iterable[FilePath], is_store: bool = False
) -> Iterator[Path]:
    """Yield a temporary path of the same name, and move it to `path` if it was written.

    Only a store may replace a store. A file that the shell has opened for us, such as /dev/stdout,
    is written to and never replaced.
    """
    name, given = os.fspath(path), Path(path)
    with naming_file(name, UNWRITABLE):
        target = given.resolve()  # write through a link, as a shell does
        for source in inputs:
            _check_apart(target, source)
        descriptor = None if is_store else _descriptor_of(given)
        if descriptor is None:
            _check_replaceable(given, is_store)
            if not target.parent.is_dir():
                raise Fault(f"{UNWRITABLE}: there is no folder {target.parent}")
        # Beside the target, since a move is atomic only within one file system.
        folder = target.parent if descriptor is None else None
        scratch = tempfile.TemporaryDirectory(prefix=".voxpath-", dir=folder)
    with scratch:
        draft = Path(scratch.name, given.name)
        try:
            yield draft
            if not draft.exists():
                return
            if descriptor is not None:
                with draft.open("rb") as content, open(descriptor, "wb", closefd=False) as stream:
                    shutil.copyfileobj(content, stream)
                return
        except OSError as error:
            if error.errno in _NO_ROOM:
                raise FileError(name, error.strerror) from error
            raise
        with naming_file(name, UNWRITABLE):
            _check_replaceable(target, is_store)  # the search may have taken hours
            flush_all(draft)
            _keep_access(target, draft)
            _move(draft, target)
            flush(target.parent)


def _is_open_as(path: Path, descriptor: int) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(descriptor))
    except OSError:
        return False


def _descriptor_of(path: Path) -> int | None:
    """Return the descriptor through which a shell has sent our output to this file, if any."""
    is_numbered = path.name.isdecimal() and path.parent.resolve() == Path("/dev/fd").resolve()
    candidates = [int(path.name)] if is_numbered and path.exists() else [1, 2]
    return next((descriptor for descriptor in candidates if _is_open_as(path, descriptor)), None)


def _keep_access(target: Path, draft: Path) -> None:
    """Let the same people read the new file as could read the old."""
    if target.exists():
        old = target.stat()
        for owner in ((-1, old.st_gid), (old.st_uid, -1)) if hasattr(os, "chown") else ():
            with suppress(OSError):  # only some users may give a file away
                os.chown(draft, *owner)
        with suppress(OSError):  # some file systems have no modes
            shutil.copymode(target, draft)


def _lies_in(inner: Path, outer: Path) -> bool:
    """Compare files and not names, which differ for hard links and by letter case."""
    return outer.exists() and any(
        place.exists() and place.samefile(outer) for place in (inner, *inner.parents)
    )


def _check_apart(target: Path, given: FilePath) -> None:
    if given == "-" and target.is_file() and _is_open_as(target, 0):
        raise Fault("is the input, by way of standard input; choose another output")
    if not (source := Path(given)).exists():
        return
    links = [entry for entry in source.iterdir() if entry.is_symlink()] if source.is_dir() else []
    for part in (source, *links):
        inside, holds = _lies_in(target, part), _lies_in(part.resolve(), target)
        if inside or holds:
            relation = "is" if inside and holds else "lies inside" if inside else "holds"
            raise Fault(f"{relation} the input {part}; choose another output")


def _check_replaceable(target: Path, is_store: bool) -> None:
    if not target.exists():
        return
    if is_store and not (store := FieldStore.at(target)).is_finished:
        if store.is_ours:
            raise Fault("the run that makes it is under way, or was stopped; choose another output")
        raise Fault("exists, and is not a finished field that voxpath wrote; choose another output")
    if not is_store and not target.is_file():
        raise Fault(f"{UNWRITABLE}: it is {'a folder' if target.is_dir() else 'not a plain file'}")
    if not os.access(target, os.W_OK):
        raise Fault(f"{UNWRITABLE}: it is read-only")


def _move(draft: Path, target: Path) -> None:
    if not target.is_dir():
        draft.replace(target)
        return
    # A folder cannot be replaced in one step, so the old one waits in the scratch folder.
    older = draft.with_name("older")
    try:
        target.rename(older)
        draft.rename(target)
    finally:
        if not target.exists():
            older.rename(target)
