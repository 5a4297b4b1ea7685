"""Which columns of a table of queries hold the start, the goal and the length."""

import re
from typing import NamedTuple

from voxpath.formats.faults import Fault
from voxpath.formats.queries import world
from voxpath.formats.queries.pairs import Asked, world_option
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
_SYNONYMS = {"easting": "x", "northing": "y", "world": "", "ras": ""}
_ROW_LABELS = ("id", "index", "name", "no", "number", "query")


class Columns(NamedTuple):
    coordinates: list[int]  # the start's and then the goal's: in index order, or as x, y, z
    length: int | None = None


def find_columns(header: list[str], asked: Asked) -> Columns:
    names, count = _names(header), asked.axis_count
    if asked.frame.is_flat and _by_name(names, 3):
        raise Fault("the columns are for a 3D grid, but the grid is 2D")
    length = names.index("length") if "length" in names else None
    ends = _by_name(names, count, asked.world) or _by_position(header, names, asked)
    if asked.world:
        return Columns([at for end in ends for at in _in_world_order(end)], length)
    return Columns([at for end in ends for at in in_index_order(end, asked.frame)], length)


def are_named_xy(header: list[str], columns: Columns, asked: Asked) -> bool:
    names = _names([header[column] for column in columns.coordinates])
    return "x" in (_axes_in(names[: asked.axis_count]) or ())


def names_the_axes(header: list[str], count: int) -> bool:
    """`count`, here and below, is the number of the grid's axes."""
    names = _names(header)
    return bool(_by_name(names, count) or (len(names) == 2 * count and _axes_in(names[:count])))


def usual_names(count: int, are_points: bool = False) -> str:
    axes = "xyz" if are_points else "012"
    names = (f"{end}_{axis}" for end in ("start", "goal") for axis in axes[:count])
    return f"name them {', '.join(names)}" + ("" if are_points else ", in index order")


def _names(header: list[str]) -> list[str]:
    """Reduce each title to the letters that tell its end and axis."""
    names = []
    for title in header:
        bare = re.sub(r"\(.*\)|\[.*\]", "", title)
        words = world.words_of(bare)
        if world.unit_in(bare) and words[-1] != "in":  # x_in may be the start
            words.pop()
        names.append("".join(_SYNONYMS.get(word, word) for word in words))
    return names


def _by_name(names: list[str], count: int, are_points: bool = False) -> list[dict[int, str]] | None:
    """Return each end's columns, with the axis of each, if the names give both."""
    ends: dict[str, dict[int, str]] = {}
    for column, name in enumerate(names):
        if found := _COORDINATES[0].fullmatch(name) or _COORDINATES[1].fullmatch(name):
            ends.setdefault(found["end"], {})[column] = found["axis"]
    for end, axes in ends.items():
        if len(axes) == 2 * count:  # both a point and its cell, as in our own answers
            ends[end] = {at: axis for at, axis in axes.items() if (axis in "xyz") == are_points}
    if [len(axes) for axes in ends.values()] != [count, count]:
        return None
    return [
        ends[end] for end in sorted(ends, key=lambda end: (end in _GOAL, end not in _START, end))
    ]


def _by_position(header: list[str], names: list[str], asked: Asked) -> list[dict[int, str]]:
    """Take the columns for a start and then a goal, unless their names speak against it."""
    count, unnamed = asked.axis_count, "xyz" if asked.world else "ijk"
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
        advice = usual_names(count, asked.world)
        raise Fault(f"cannot tell which columns are the coordinates; {advice}")
    return [
        dict(zip(columns[end], _axes_in(used[end]) or unnamed[:count], strict=True))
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


def _in_world_order(axes: dict[int, str]) -> list[int]:
    if sorted(axes.values()) != [*"xyz"[: len(axes)]]:
        raise Fault(
            f"the columns run {', '.join(axes.values())}, which {world_option()} does not take; "
            f"leave that out for cells, or for points {usual_names(len(axes), are_points=True)}"
        )
    return sorted(axes, key=axes.__getitem__)


def in_index_order(axes: dict[int, str], frame: Frame) -> list[int]:
    """Sort the columns of one cell, given the name of each one's axis."""
    count = len(frame.axes)
    indices = _INDICES[count] | {axis: index for index, axis in enumerate(frame.runs_along)}
    if "x" in axes.values():  # ImageJ's word for z
        axes = {column: axis.replace("slice", "z") for column, axis in axes.items()}
    ranks = {
        at: int(axis) if axis.isdecimal() else indices.get(axis, -1) for at, axis in axes.items()
    }
    if len(set(ranks.values()) - {-1}) != count:
        raise Fault(f"a cell needs one column for each axis; {usual_names(count)}")
    columns = sorted(ranks, key=ranks.__getitem__)
    if frame.is_xyz_stated or columns == list(axes) or "x" not in axes.values():
        return columns
    raise Fault(
        f"the columns run {', '.join(axes.values())}, and the grid's file does not say which "
        f"index is x; {usual_names(count)} ({', '.join(frame.axes)})"
    )
