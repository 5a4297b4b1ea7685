"""The contest problem: judge.py's reader with the core's search, and no NumPy."""

from __future__ import annotations

from voxpath import _core, _limits, judge


def escape_time(dungeon: judge.Dungeon) -> int | None:
    """Return the minutes from S to the nearest E, or None if there is no way."""
    _limits.check_size(dungeon.shape, _limits.dungeon_bytes(dungeon.shape))
    return _core.escape_minutes(dungeon.shape, "".join(dungeon.rows))


def solve(text: str | bytes) -> list[int | None]:
    r"""Return the minutes from S to E for each dungeon in `text`; None means trapped.

    Raises ValueError, naming the line, the dungeon and the cause, for faulty input.

    >>> solve("1 1 3\nS.E\n\n1 1 3\nS#E\n\n0 0 0\n")
    [2, None]
    """
    return judge.solve(text, escape_time)
