"""The contest problem as a function."""

from __future__ import annotations

from voxpath import judge

# Above this, the engine wins back the second or so that loading it takes.
_ENGINE_CELLS = 8_000_000


def quickest_search(dungeon: judge.Dungeon) -> int | None:
    if len(dungeon.rows) * dungeon.shape[2] < _ENGINE_CELLS:
        return judge.escape_time(dungeon)
    from voxpath._kernels.floods import count_minutes
    from voxpath.formats.dungeon import marks_of

    marks = marks_of(dungeon)
    return count_minutes(marks != ord("#"), marks == ord("S"), marks == ord("E"))


def solve(text: str | bytes) -> list[int | None]:
    r"""Return the minutes from S to E for each dungeon in `text`; None means trapped.

    Raises ValueError, naming the line, the dungeon and the cause, for faulty input.

    >>> solve("1 1 3\nS.E\n\n1 1 3\nS#E\n\n0 0 0\n")
    [2, None]
    """
    return judge.solve(text, quickest_search)
