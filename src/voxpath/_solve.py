"""The contest problem as a function."""

from __future__ import annotations

from voxpath import judge


def quickest_search(dungeon: judge.Dungeon) -> int | None:
    return judge.escape_time(dungeon, _engine)


def _engine(dungeon: judge.Dungeon) -> int | None:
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
