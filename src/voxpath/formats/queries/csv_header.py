"""Which columns of a table of queries hold the start, the goal and the length."""

import re

from voxpath.formats.faults import Fault

_START = ("s", "start", "from", "src", "source", "origin", "begin")
_GOAL = ("g", "goal", "to", "dst", "dest", "destination", "target", "t", "end", "e", "exit")
_AXES = {
    name: axis
    for axis, names in enumerate(("x i level l page", "y j row r", "z k column col c"))
    for name in names.split()
}
_END, _AXIS = "|".join(_START + _GOAL), "|".join(_AXES)
_COORDINATES = (
    re.compile(rf"(?P<end>{_END})(?P<axis>{_AXIS}|\d)"),  # sx, goal_row, start_0
    re.compile(rf"(?P<axis>{_AXIS})(?P<end>{_END}|\d|)"),  # x_from, x1, x
)
_ROW_LABELS = ("", "id", "index", "name", "no", "number", "query")
_USUAL_NAMES = "name them start_0, start_1, start_2, goal_0, goal_1, goal_2, in index order"


def find_columns(header: list[str], line: int) -> tuple[list[int], int | None]:
    """Return the columns of the six coordinates in order, and that of the length if any."""
    names = [re.sub(r"\(.*\)|\[.*\]|[\W_]", "", name.lower()) for name in header]
    length = names.index("length") if "length" in names else None
    named = {
        column: found
        for column, name in enumerate(names)
        if (found := _COORDINATES[0].fullmatch(name) or _COORDINATES[1].fullmatch(name))
    }
    ends = [found["end"] for found in named.values()]
    if len(named) == 6 and len(set(ends)) == 2:
        first = min(ends, key=lambda end: (end in _GOAL, end not in _START, end))
        start = {column: found["axis"] for column, found in named.items() if found["end"] == first}
        goal = {column: found["axis"] for column, found in named.items() if column not in start}
        return _in_index_order(start, line) + _in_index_order(goal, line), length

    # Names that we do not know stand for the usual order, unless one speaks against it.
    columns = [column for column in range(len(header)) if column != length]
    if len(columns) != 6 or any(
        _is_misplaced(header[column], names[column], place) for place, column in enumerate(columns)
    ):
        raise Fault(f"line {line}: cannot tell which columns are the coordinates; {_USUAL_NAMES}")
    return columns, length


def _in_index_order(axes: dict[int, str], line: int) -> list[int]:
    """Sort the three columns of one cell, given the name of each one's axis."""
    ranks = {column: int(_AXES.get(axis, axis)) for column, axis in axes.items()}
    if len(ranks) != 3 or len(set(ranks.values())) != 3:
        raise Fault(f"line {line}: a cell needs one column for each axis; {_USUAL_NAMES}")
    columns = sorted(ranks, key=ranks.__getitem__)
    if "x" in axes.values() and columns != list(axes):
        raise Fault(
            f"line {line}: the columns run {', '.join(axes.values())}, and x is the first index "
            f"of a map but the last of a TIFF; {_USUAL_NAMES}"
        )
    return columns


def _is_misplaced(title: str, name: str, place: int) -> bool:
    other_end = _GOAL if place < 3 else _START
    words = re.findall(r"[a-z]{2,}", title.lower())
    if len(name) == 2 and name[1] in "xyz":
        words += name
    words += [name] if name in ("x", "y", "z") else []
    return (
        name in _ROW_LABELS
        or any(word in other_end for word in words)
        or any(word in "xyz" and _AXES.get(word) != place % 3 for word in words)
    )
