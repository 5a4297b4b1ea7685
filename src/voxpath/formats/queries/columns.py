"""Which columns of a table of queries hold the start, the goal and the length."""

import re
from typing import NamedTuple

from voxpath.formats.faults import Fault
from voxpath.formats.frame import Frame

_START = ("s", "start", "from", "src", "source", "origin", "begin")
_GOAL = ("g", "goal", "to", "dst", "dest", "destination", "target", "t", "end", "e", "exit")
_INDICES = {
    name: index
    for index, names in enumerate(("i level l page", "j row r", "k column col c"))
    for name in names.split()
}
_END, _AXIS = "|".join(_START + _GOAL), "|".join([*"xyz", *_INDICES])
_COORDINATES = (
    re.compile(rf"(?P<end>{_END})(?P<axis>{_AXIS}|\d)"),  # sx, goal_row, start_0
    re.compile(rf"(?P<axis>{_AXIS})(?P<end>{_END}|\d|)"),  # x_from, x1, x
)
_ROW_LABELS = ("id", "index", "name", "no", "number", "query")
_USUAL_NAMES = "name them start_0, start_1, start_2, goal_0, goal_1, goal_2, in index order"


class Columns(NamedTuple):
    cells: list[int]  # the start's three and then the goal's, in index order
    length: int | None = None
    doubt: str | None = None


def find_columns(header: list[str], frame: Frame) -> Columns:
    names = [re.sub(r"\(.*\)|\[.*\]|[\W_]", "", title.lower()) for title in header]
    length = names.index("length") if "length" in names else None
    start, goal = _by_name(names) or _by_position(header, names)
    (first, doubt), (last, _) = in_index_order(start, frame), in_index_order(goal, frame)
    return Columns(first + last, length, doubt)


def _by_name(names: list[str]) -> list[dict[int, str]] | None:
    """Return each end's columns, with the axis of each, if the names give both."""
    ends: dict[str, dict[int, str]] = {}
    for column, name in enumerate(names):
        if found := _COORDINATES[0].fullmatch(name) or _COORDINATES[1].fullmatch(name):
            ends.setdefault(found["end"], {})[column] = found["axis"]
    if [len(axes) for axes in ends.values()] != [3, 3]:
        return None
    return [
        ends[end] for end in sorted(ends, key=lambda end: (end in _GOAL, end not in _START, end))
    ]


def _by_position(header: list[str], names: list[str]) -> list[dict[int, str]]:
    """Take six columns for a start and then a goal, unless their names speak against it."""
    columns = [column for column, name in enumerate(names) if name not in ("", "length")]
    words = [re.findall(r"[a-z]+", header[column].lower()) for column in columns]
    axes = "".join(map(_xyz_in, words))
    if len(axes) != 6 or len(set(axes)) != 3:
        axes = "ijkijk"
    if (
        len(columns) != 6
        or axes[:3] != axes[3:]
        or any(names[column] in _ROW_LABELS for column in columns)
        or any(len(word) > 1 and word in _GOAL for title in words[:3] for word in title)
        or any(len(word) > 1 and word in _START for title in words[3:] for word in title)
    ):
        raise Fault(f"cannot tell which columns are the coordinates; {_USUAL_NAMES}")
    return [dict(zip(part, axes, strict=False)) for part in (columns[:3], columns[3:])]


def _xyz_in(words: list[str]) -> str:
    """Return the axis in a name such as x_min, xmin or minx; or nothing."""
    name = "".join(words)
    return next((part for part in (*words, name[:1], name[-1:]) if part in ("x", "y", "z")), "")


def in_index_order(axes: dict[int, str], frame: Frame) -> tuple[list[int], str | None]:
    """Sort the three columns of one cell, given the name of each one's axis. Add any warning."""
    indices = _INDICES | {axis: index for index, axis in enumerate(frame.runs_along)}
    ranks = {column: int(indices.get(axis, axis)) for column, axis in axes.items()}
    if len(set(ranks.values())) != 3:
        raise Fault(f"a cell needs one column for each axis; {_USUAL_NAMES}")
    columns = sorted(ranks, key=ranks.__getitem__)
    if frame.is_xyz_stated or columns == list(axes) or "x" not in axes.values():
        return columns, None
    if list(axes.values()) == ["x", "y", "z"]:
        return list(axes), f"x, y and z are taken as {', '.join(frame.axes)}, in that order"
    raise Fault(
        f"the columns run {', '.join(axes.values())}, and the grid's file does not say which "
        f"index is x; {_USUAL_NAMES}"
    )
