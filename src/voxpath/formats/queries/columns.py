"""Which columns of a table of queries hold the start, the goal and the length."""

import re
from typing import NamedTuple

from voxpath.formats.faults import Fault
from voxpath.formats.frame import Frame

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
_INDICES = {
    name: index
    for index, names in enumerate(("i level l page slice", "j row r", "k column col c"))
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
    names = _names(header)
    length = names.index("length") if "length" in names else None
    start, goal = _by_name(names) or _by_position(header, names)
    (first, doubt), (last, _) = in_index_order(start, frame), in_index_order(goal, frame)
    return Columns(first + last, length, doubt)


def names_the_axes(header: list[str]) -> bool:
    names = _names(header)
    return bool(_by_name(names) or (len(names) == 6 and _axes_in(names[:3])))


def _names(header: list[str]) -> list[str]:
    return [re.sub(r"\(.*\)|\[.*\]|[\W_]", "", title.lower()) for title in header]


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
    six = [names[column] for column in columns]
    if (
        len(columns) != 6
        or (_axes_in(six[::2]) and not _axes_in(six[:3]))  # as in x_min, x_max, y_min
        or any(names[column] in _ROW_LABELS for column in columns)
        or any(len(word) > 1 and word in _GOAL for title in words[:3] for word in title)
        or any(len(word) > 1 and word in _START for title in words[3:] for word in title)
    ):
        raise Fault(f"cannot tell which columns are the coordinates; {_USUAL_NAMES}")
    ends = [(columns[:3], six[:3]), (columns[3:], six[3:])]
    return [dict(zip(part, _axes_in(three) or "ijk", strict=True)) for part, three in ends]


def _axes_in(names: list[str]) -> list[str] | None:
    """Return the axes of three names that differ in nothing else, such as minx, miny and minz."""
    first, last = _shared_opening(names), _shared_opening([name[::-1] for name in names])
    axes = [name[first : len(name) - last] for name in names]
    return axes if len(set(axes) & {*"xyz", *_INDICES}) == 3 else None


def _shared_opening(names: list[str]) -> int:
    """Count the letters with which all the names begin."""
    letters = enumerate(zip(*names, strict=False))
    return next((at for at, column in letters if len(set(column)) > 1), 0)


def in_index_order(axes: dict[int, str], frame: Frame) -> tuple[list[int], str | None]:
    """Sort the three columns of one cell, given the name of each one's axis. Add any warning."""
    indices = _INDICES | {axis: index for index, axis in enumerate(frame.runs_along)}
    if "x" in axes.values():  # ImageJ's word for z
        axes = {column: axis.replace("slice", "z") for column, axis in axes.items()}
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
