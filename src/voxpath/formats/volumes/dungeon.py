"""Dungeon text, through the contest solution's reader."""

import io
from collections.abc import Iterator

import numpy as np

from voxpath import judge
from voxpath._limits import check_size
from voxpath._messages import option
from voxpath.formats.faults import Fault
from voxpath.formats.volume import Volume
from voxpath.frame import Frame

FRAME = Frame(("level", "row", "column"), "zyx")


def read_all(stream: io.BufferedIOBase, wanted: int | None) -> Iterator[Volume]:
    """Yield each dungeon as it arrives, or only the one with the number `wanted`."""
    if wanted is not None and wanted < 1:
        raise Fault(f"there is no dungeon {wanted}; {option('dungeon')} counts from 1")
    number = 0
    try:
        for number, dungeon in enumerate(judge.read_dungeons(stream), 1):
            if wanted in (None, number):
                yield volume_of(dungeon, number)
            if wanted == number:
                return
    except judge.InputError as error:
        raise Fault(str(error)) from None
    if not number:
        raise Fault("holds no dungeon")
    if wanted is not None:
        raise Fault(f"there is no dungeon {wanted}; {option('dungeon')} goes from 1 to {number}")


def volume_of(dungeon: judge.Dungeon, number: int) -> Volume:
    check_size(dungeon.shape, 3)
    letters = np.frombuffer("".join(dungeon.rows).encode(), np.uint8).reshape(dungeon.shape)
    rows_before, column = next(
        (at, row.index("S")) for at, row in enumerate(dungeon.rows) if "S" in row
    )
    start = (*divmod(rows_before, dungeon.shape[1]), column)
    is_open, exits = letters != ord("#"), letters == ord("E")
    return Volume(is_open, FRAME, dungeon=number, start=start, exits=exits)
