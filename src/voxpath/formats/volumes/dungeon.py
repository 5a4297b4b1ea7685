"""Dungeon text, through the contest solution's reader."""

import io
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from voxpath import judge
from voxpath._limits import check_size
from voxpath.formats.faults import Fault
from voxpath.formats.volume import Volume


def read_all(stream: io.BufferedIOBase, source: str, wanted: int | None) -> Iterator[Volume]:
    """Yield each dungeon as it arrives, or only the one with the number `wanted`."""
    if wanted is not None and wanted < 1:
        raise Fault(f"there is no dungeon {wanted}; --dungeon counts from 1")
    number = 0
    try:
        for number, dungeon in enumerate(judge.read_dungeons(stream), 1):
            if wanted in (None, number):
                yield _volume(dungeon, number, source)
            if wanted == number:
                return
    except judge.InputError as error:
        raise Fault(str(error)) from None
    if not number:
        raise Fault("holds no dungeon")
    if wanted is not None:
        raise Fault(f"there is no dungeon {wanted}; --dungeon goes from 1 to {number} here")


def letters_of(dungeon: judge.Dungeon) -> NDArray[np.uint8]:
    check_size(dungeon.shape, 3)
    return np.frombuffer("".join(dungeon.rows).encode(), np.uint8).reshape(dungeon.shape)


def _volume(dungeon: judge.Dungeon, number: int, source: str) -> Volume:
    letters = letters_of(dungeon)
    starts, exits = (
        tuple((i, j, k) for i, j, k in np.argwhere(letters == ord(letter)).tolist())
        for letter in "SE"
    )
    return Volume(
        letters != ord("#"), start=starts[0], exits=exits, dungeon=number, source=source, axes=None
    )
