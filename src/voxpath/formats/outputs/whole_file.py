"""Writing a result so that it appears whole or not at all, and harms nothing else."""

import errno
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from voxpath.formats.faults import UNWRITABLE, Fault, FileError, naming_file
from voxpath.formats.field_store import FieldStore
from voxpath.formats.volume import FilePath

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def whole_file(path: FilePath, inputs: Iterable[FilePath]) -> Iterator[Path]:
    """Yield a temporary path of the same name, and move it to `path` if all goes well."""
    name, given = os.fspath(path), Path(path)
    is_store = given.suffix.lower() == ".zarr"
    with naming_file(name, UNWRITABLE):
        target = given.resolve()  # write through a link, as a shell does
        for source in inputs:
            _check_apart(target, Path(source))
        _check_replaceable(given, is_store)
        if not target.parent.is_dir():
            raise Fault(f"{UNWRITABLE}: there is no folder {target.parent}")
        # Beside the target, since a move is atomic only within one file system.
        scratch = tempfile.TemporaryDirectory(prefix=".voxpath-", dir=target.parent)
    with scratch:
        draft = Path(scratch.name, given.name)
        try:
            yield draft
        except OSError as error:
            if error.errno in _NO_ROOM:
                raise FileError(f"{name}: {error.strerror}") from error
            raise
        with naming_file(name, UNWRITABLE):
            _check_replaceable(target, is_store)  # the search may have taken hours
            _move(draft, target)


def _lies_in(inner: Path, outer: Path) -> bool:
    """Compare files and not names, which differ for hard links and by letter case."""
    return outer.exists() and any(
        place.exists() and place.samefile(outer) for place in (inner, *inner.parents)
    )


def _check_apart(target: Path, source: Path) -> None:
    if not source.exists():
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
    if is_store and not FieldStore(target).is_finished:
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
