"""Which columns of a table of queries hold the start, the goal and the length."""

import re
from typing import NamedTuple

from voxpath.formats.faults import Fault
from voxpath.frame import Frame

_START = ("s", "start", "from", "src", "source", "origin", "begin")
_GOAL = (
    "g",
    "goal",
    "to",
    "dst",
    "dest",
    "destination",
    "target",
    "t",
    "end",
    "e",
    "exit",
    "stop",
    "finish",
)
# The names of each index, by the number of axes.
_INDEX_NAMES = {
    2: ("i row r", "j column col c"),
    3: ("i level l page slice", "j row r", "k column col c"),
}
_INDICES = {
    count: {name: index for index, names in enumerate(axes) for name in names.split()}
    for count, axes in _INDEX_NAMES.items()
}
_AXIS_NAMES = (*"xyz", *_INDICES[3])
_END, _AXIS = "|".join(_START + _GOAL), "|".join(_AXIS_NAMES)
_COORDINATES = (
    re.compile(rf"(?P<end>{_END})(?P<axis>{_AXIS}|\d)"),  # sx, goal_row, start_0
    re.compile(rf"(?P<axis>{_AXIS})(?P<end>{_END}|\d|)"),  # x_from, x1, x
)
_ROW_LABELS = ("id", "index", "name", "no", "number", "query")


class Columns(NamedTuple):
    cells: list[int]  # the start's and then the goal's, in index order
    length: int | None = None
    warning: str | None = None


def find_columns(header: list[str], frame: Frame) -> Columns:
    names, count = _names(header), len(frame.axes)
    if frame.is_flat and _by_name(names, 3):
        raise Fault("the columns are for a 3D grid, but the grid is 2D")
    length = names.index("length") if "length" in names else None
    start, goal = _by_name(names, count) or _by_position(header, names, count)
    (first, warning), (last, _) = in_index_order(start, frame), in_index_order(goal, frame)
    return Columns(first + last, length, warning)


def names_the_axes(header: list[str], count: int) -> bool:
    """`count`, here and below, is the number of the grid's axes."""
    names = _names(header)
    return bool(_by_name(names, count) or (len(names) == 2 * count and _axes_in(names[:count])))


def _usual_names(count: int) -> str:
    names = (f"{end}_{axis}" for end in ("start", "goal") for axis in range(count))
    return f"name them {', '.join(names)}, in index order"


def _names(header: list[str]) -> list[str]:
    return [re.sub(r"\(.*\)|\[.*\]|[\W_]", "", title.lower()) for title in header]


def _by_name(names: list[str], count: int) -> list[dict[int, str]] | None:
    """Return each end's columns, with the axis of each, if the names give both."""
    ends: dict[str, dict[int, str]] = {}
    for column, name in enumerate(names):
        if found := _COORDINATES[0].fullmatch(name) or _COORDINATES[1].fullmatch(name):
            ends.setdefault(found["end"], {})[column] = found["axis"]
    if [len(axes) for axes in ends.values()] != [count, count]:
        return None
    return [
        ends[end] for end in sorted(ends, key=lambda end: (end in _GOAL, end not in _START, end))
    ]


def _by_position(header: list[str], names: list[str], count: int) -> list[dict[int, str]]:
    """Take the columns for a start and then a goal, unless their names speak against it."""
    columns = [column for column, name in enumerate(names) if name not in ("", "length")]
    words = [re.findall(r"[a-z]+", header[column].lower()) for column in columns]
    used, start, goal = [names[column] for column in columns], slice(count), slice(count, None)
    if (
        len(columns) != 2 * count
        or (_axes_in(used[::2]) and not _axes_in(used[start]))  # as in x_min, x_max, y_min
        or any(name in _ROW_LABELS for name in used)
        or any(len(word) > 1 and word in _GOAL for title in words[start] for word in title)
        or any(len(word) > 1 and word in _START for title in words[goal] for word in title)
    ):
        raise Fault(f"cannot tell which columns are the coordinates; {_usual_names(count)}")
    return [
        dict(zip(columns[end], _axes_in(used[end]) or "ijk"[:count], strict=True))
        for end in (start, goal)
    ]


def _axes_in(names: list[str]) -> list[str] | None:
    """Return the axes of names that differ in nothing else, such as minx, miny and minz."""
    first, last = _shared_opening(names), _shared_opening([name[::-1] for name in names])
    axes = [name[first : len(name) - last] for name in names]
    return axes if len(set(axes) & set(_AXIS_NAMES)) == len(names) else None


def _shared_opening(names: list[str]) -> int:
    """Count the letters with which all the names begin."""
    letters = enumerate(zip(*names, strict=False))
    return next((at for at, column in letters if len(set(column)) > 1), 0)


def in_index_order(axes: dict[int, str], frame: Frame) -> tuple[list[int], str | None]:
    """Sort the columns of one cell, given the name of each one's axis. Add any warning."""
    count = len(frame.axes)
    indices = _INDICES[count] | {axis: index for index, axis in enumerate(frame.runs_along)}
    if "x" in axes.values():  # ImageJ's word for z
        axes = {column: axis.replace("slice", "z") for column, axis in axes.items()}
    ranks = {
        at: int(axis) if axis.isdecimal() else indices.get(axis, -1) for at, axis in axes.items()
    }
    if len(set(ranks.values()) - {-1}) != count:
        raise Fault(f"a cell needs one column for each axis; {_usual_names(count)}")
    columns = sorted(ranks, key=ranks.__getitem__)
    if frame.is_xyz_stated or columns == list(axes) or "x" not in axes.values():
        return columns, None
    if list(axes.values()) == [*"xyz"[:count]]:
        return list(axes), f"x, y and z are taken as {', '.join(frame.axes)}, in that order"
    raise Fault(
        f"the columns run {', '.join(axes.values())}, and the grid's file does not say which "
        f"index is x; {_usual_names(count)}"
    )
