"""The Moving AI Lab's scenarios for voxel maps (.3dscen)."""

import re
from collections.abc import Iterator
from pathlib import Path

from voxpath.formats import text
from voxpath.formats.faults import Fault
from voxpath.formats.queries.pairs import Asked, Queries, Query, gathered, world_option

_VERSION = re.compile(r"version\s+\d+(\.\d+)?", re.IGNORECASE)


def read_queries(path: Path, asked: Asked) -> Queries:
    """Read scenarios: a version, the map's name, then a start, a goal and a length a row."""
    start = axes_of_scenarios(3, asked)
    return gathered(_queries(rows_after_version(path), start + [3 + column for column in start]))


def axes_of_scenarios(count: int, asked: Asked) -> list[int]:
    """Return which of a scenario's x, y and z each index is, if the scenarios suit the grid."""
    frame, order = asked.frame, ["xyz".index(axis) for axis in asked.frame.runs_along]
    if asked.axis_count != count:
        raise Fault(f"these scenarios are for a {count}D grid, but the grid is {asked.axis_count}D")
    if asked.world:
        raise Fault(f"scenarios hold cells, not points of the world; leave out {world_option()}")
    if not frame.is_xyz_stated and order != sorted(order):
        raise Fault(
            "scenarios count x first, and the grid's file does not say which index is x; "
            f"give a table of queries in index order ({', '.join(frame.axes)})"
        )
    return order


def rows_after_version(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Check the first line, and return the number and words of each other one."""
    rows = ((line, row.split()) for line, row in enumerate(text.lines_of(path), 1) if row.strip())
    line, first = next(rows, (1, []))
    if not _VERSION.fullmatch(opening := " ".join(first)):
        raise Fault(f"line {line}: scenarios begin 'version 1', not {text.quoted(opening)}")
    return rows


def _queries(rows: Iterator[tuple[int, list[str]]], columns: list[int]) -> Iterator[Query]:
    width = 0
    for count, (line, words) in enumerate(rows):
        if count == 0 and sum(bool(text.NUMBER.fullmatch(word)) for word in words) < 3:
            continue  # the map's name
        # A row cut short inside its length would still have seven columns, but not eight.
        width = width or max(7, len(words))
        if len(words) != width:
            raise Fault(
                f"line {line}: {len(words)} column(s) where {width} are expected, "
                "beginning sx sy sz gx gy gz length"
            )
        yield line, [text.index(words[at], line) for at in columns], text.length(words[6], line)
