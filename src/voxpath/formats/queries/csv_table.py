"""Queries as CSV: a start and a goal a row, under any title and header.

Throughout, `needed` is how many numbers a query has: six, or four for a 2D grid.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path

from voxpath._messages import IN_WORDS
from voxpath.formats import text
from voxpath.formats.faults import Fault
from voxpath.formats.queries import world
from voxpath.formats.queries.columns import (
    Columns,
    are_named_xy,
    find_columns,
    names_the_axes,
    usual_names,
)
from voxpath.formats.queries.pairs import Asked, Queries, Query, gathered, world_advice
from voxpath.frame import NANOMETRES, usual_unit

Row = tuple[int, list[str]]  # a line's number and its fields

_SEPARATORS = "\t;,| "
_MISSING = re.compile(r"#?n/?a|<na>|nan|null|none|#\w+[!?]", re.IGNORECASE)


def read_queries(path: Path, asked: Asked) -> Queries:
    lines, needed = text.lines_of(path), 2 * asked.axis_count
    opening, separator = _find_separator(lines, needed)
    rows, above = _rows(chain(opening, lines), separator, needed), []
    while (first := next(rows, None)) and not _is_data(first[1], separator, needed):
        above.append(first)
    if not first:
        raise Fault(f"holds no queries; {_rule(asked)}")
    body = [first]
    if header := _header(above, len(first[1]), separator, needed):
        with _naming_line(header[0]):
            columns = find_columns(header[1], asked)
        # Only units or a comment may come between. Any other row is a query, if a faulty one.
        body[:0] = [row for row in above if row[0] > header[0] and not _is_remark(row[1])]
    else:
        used = [column for column, field in enumerate(first[1]) if field]
        columns = Columns(used[:needed] if len(used) >= needed else list(range(needed)))
        body += islice(rows, 1)
        header = body.pop(0) if _begins_with_numbers_for_names(body, asked) else None
    with _naming_line((header or (above or body)[-1])[0]):
        units = _units_of(columns, header, above, asked)
        factors = world.unit_factors(units, asked.frame)
    width = len(header[1]) if header else None
    queries = gathered(_queries(chain(body, rows), columns, width, separator, asked), asked.world)
    return world.in_cells(queries, units, factors, asked) if asked.world else queries


@contextmanager
def _naming_line(line: int) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        raise Fault(f"line {line}: {fault}") from None


def _begins_with_numbers_for_names(rows: list[Row], asked: Asked) -> bool:
    """Tell whether the first row is the header 0,1,2,... that pandas gives unnamed columns."""
    (line, first), numbers = rows[0], [str(column) for column in range(2 * asked.axis_count)]
    if len(rows) == 1 or [field for field in first if field] != numbers:
        return False
    if rows[1][1][0] and not first[0]:  # the rows are numbered, and this one is not
        return True
    advice = usual_names(asked.axis_count, asked.world)
    raise Fault(
        f"line {line}: {','.join(numbers)} may be a query, or a header as pandas writes one; "
        f"in its place or above it, head the columns and {advice}"
    )


def _units_of(
    columns: Columns, header: Row | None, above: list[Row], asked: Asked
) -> list[str | None]:
    """Return each coordinate's unit, from its title or from a row of units below that."""
    described = [dict(enumerate(header[1])) if header else dict.fromkeys(columns.coordinates, "x")]
    described += [dict(enumerate(fields)) for _, fields in above if _are_units(fields)]
    titles = [" ".join(row.get(at, "") for row in described) for at in columns.coordinates]
    units = world.stated_units(titles, asked)
    is_clear = asked.world or set(world.words_of(titles[0])) & set(world.CELL_UNITS)
    if asked.frame.is_map and not is_clear and header and are_named_xy(header[1], columns, asked):
        cells = "for cells, name the columns start_row, start_col, goal_row, goal_col"
        raise Fault(f"on a map, x and y are not cells; {world_advice()}, or {cells}")
    return units


def _rule(asked: Asked) -> str:
    grid, kind = " on a 2D grid" * asked.frame.is_flat, "" if asked.world else "whole "
    count = IN_WORDS[2 * asked.axis_count]
    return f"a query{grid} is {count} {kind}numbers, the start and then the goal"


def _index(field: str, line: int) -> int:
    try:
        return text.index(field, line)
    except Fault as fault:
        if not text.NUMBER.fullmatch(field):
            raise
        raise Fault(f"{fault}; {world_advice()}") from None


def _queries(
    rows: Iterable[Row], columns: Columns, header_width: int | None, separator: str, asked: Asked
) -> Iterator[Query]:
    needed, least = len(columns.coordinates), max(*columns.coordinates, columns.length or 0) + 1
    number = world.coordinate if asked.world else _index
    for line, fields in rows:
        count = len(fields) if header_width else sum(map(bool, fields))
        if len(fields) < least or count > (header_width or needed):
            expected = f"the header has {header_width}" if header_width else _rule(asked)
            if count > needed and not header_width:
                names = ",".join(end + axis for end in "sg" for axis in "xyz"[: needed // 2])
                expected += f"; more columns need a header, such as {names},length"
            raise Fault(f"line {line}: {count} column(s), but {expected}")
        if separator == ";":  # semicolons are used where the comma is the decimal mark
            if asked.world and {".", ","} <= set("".join(fields[at] for at in columns.coordinates)):
                both = "the numbers have both points and commas"
                raise Fault(f"line {line}: {both}; write them with no mark for thousands")
            fields = [field.replace(",", ".") for field in fields]
        pair = [number(fields[column], line) for column in columns.coordinates]
        yield (
            line,
            pair,
            None if columns.length is None else text.length(fields[columns.length], line),
        )


def _find_separator(lines: Iterator[str], needed: int) -> tuple[list[str], str]:
    """Read up to the first line with a query, and take its separator. A title may hold any."""
    opening = []
    for line in lines:
        opening.append(line)
        for separator in _SEPARATORS:
            if _count_values([field.strip('" \n') for field in line.split(separator)]) >= needed:
                return opening, separator
    return opening, max(_SEPARATORS[:-1], key="".join(opening).count)


def _header(above: list[Row], width: int, separator: str, needed: int) -> Row | None:
    """Pick the header from among the rows above the data, which may be titles or units too."""
    for line, fields in reversed(above):
        if len(fields) >= needed and "#" not in fields and names_the_axes(fields, needed // 2):
            return line, fields
        # NumPy's savetxt writes a header as it was typed, whatever the separator.
        words = re.findall(r"[^\s,;|#]+", " ".join(fields))
        if len(words) == width and names_the_axes(words, needed // 2):
            return line, words
    if separator == " ":
        # A sentence has spaces too, so here the width must match. NumPy puts "# " in front.
        above = [(line, [field for field in fields if field != "#"]) for line, fields in above]
        above = [row for row in above if len(row[1]) == width]
    candidates = [
        (line, fields)
        for line, fields in reversed(above)
        if sum(map(bool, fields)) >= needed and len(set(fields)) >= needed // 2
        if not _count_values(fields) and not _are_units(fields)
    ]
    return max(candidates, key=lambda row: len(row[1]) == width, default=None)


def _rows(lines: Iterable[str], separator: str, needed: int) -> Iterator[Row]:
    """Yield the rows that hold anything, without the empty fields at their ends."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line, unclosed = 1, "a quote is not closed, and so takes in the rows below it"
    try:
        for row in reader:
            if reader.line_num > line:
                taken_in = (part for field in row for part in field.split("\n")[1:])
                if any(_count_values(part.split(separator)) >= needed for part in taken_in):
                    raise Fault(f"line {line}: {unclosed}")
            fields = [field.strip() for field in row]
            while fields and not fields[-1]:
                fields.pop()
            if fields:
                yield line, fields
            line = reader.line_num + 1
    except csv.Error as error:
        raise Fault(f"line {line}: {unclosed if reader.line_num > line else error}") from None


def _count_values(fields: list[str]) -> int:
    """Count the numbers, and the marks for a missing one."""
    values = (field.strip().replace(",", ".", 1).replace("\N{MINUS SIGN}", "-") for field in fields)
    return sum(bool(text.NUMBER.fullmatch(value) or _MISSING.fullmatch(value)) for value in values)


def _is_data(fields: list[str], separator: str, needed: int) -> bool:
    """Tell a query, even a mistyped one, from a title or header, so that none is skipped."""
    is_wide = len(fields) >= needed and separator != " "
    if _count_values(fields) >= (2 if is_wide else needed) or (
        is_wide and _count_values(fields[:1])
    ):
        return True
    words = re.findall(r"[^\s,;|]+", " ".join(fields))
    return _count_values(words) >= min(len(words), max(3, len(words) / 2)) > 0


def _is_remark(fields: list[str]) -> bool:
    return fields[0].startswith("#") or _are_units(fields)


def _are_units(fields: list[str]) -> bool:
    """Tell a row of units, or a ruled line."""
    words = {usual_unit(field.strip("[]()-=: ").lower()) for field in fields}
    return words <= {"", "int", *world.CELL_UNITS, *NANOMETRES}
