"""Queries as CSV: six whole numbers a row, under any title and header."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from voxpath.formats import text
from voxpath.formats.faults import Fault
from voxpath.formats.queries.csv_header import find_columns
from voxpath.formats.queries.pairs import Queries, from_rows

Row = tuple[int, list[str]]  # a line's number and its fields

_SEPARATORS = "\t;,| "
_SIX_NUMBERS = "a query is six whole numbers, the start and then the goal"


def read_queries(path: Path) -> Queries:
    lines = list(text.lines_of(path))
    separator = _separator(lines)
    rows = list(_rows(lines, separator))
    first = next((at for at, (_, fields) in enumerate(rows) if _is_data(fields)), len(rows))
    if first == len(rows):
        raise Fault(f"holds no queries; {_SIX_NUMBERS}")
    header = _header(rows[:first], len(rows[first][1]), separator)
    table = _without_empty_columns([header, *rows[first:]] if header else rows[first:])
    body = table[1:] if header else table

    columns, length_column, width = list(range(6)), None, 6
    if header:
        line, names = table[0]
        columns, length_column = find_columns(names, line)
        width = len(names)
    needed = max(*columns, length_column or 0) + 1
    pairs, lengths = [], []
    for line, fields in body:
        if not needed <= len(fields) <= width:
            expected = f"the header has {width}" if header else _SIX_NUMBERS
            if len(fields) > width and not header:
                expected += "; more columns need a header, such as sx,sy,sz,gx,gy,gz,length"
            raise Fault(f"line {line}: {len(fields)} column(s), but {expected}")
        if separator == ";":  # semicolons are used where the comma is the decimal mark
            fields = [field.replace(",", ".") for field in fields]
        pairs.append([text.index(fields[column], line) for column in columns])
        if length_column is not None:
            lengths.append(text.length(fields[length_column], line))
    return from_rows(pairs, lengths, [line for line, _ in body])


def _separator(lines: list[str]) -> str:
    """Return the separator of the first line with six numbers. A title may hold any."""
    for line in lines:
        for separator in _SEPARATORS:
            if any(_count_numbers(fields) >= 6 for _, fields in _rows([line], separator)):
                return separator
    return max(_SEPARATORS[:-1], key="".join(lines).count)


def _header(above: list[Row], width: int, separator: str) -> Row | None:
    """Pick the header from among the rows above the data, which may be titles or units too."""
    if separator == " ":
        # A sentence has spaces too, so here the width must match. NumPy puts "# " in front.
        above = [(line, [field for field in fields if field != "#"]) for line, fields in above]
        above = [row for row in above if len(row[1]) == width]
    wide = [row for row in reversed(above) if sum(map(bool, row[1])) >= 6]
    return max(wide, key=lambda row: (len(row[1]) == width, len(set(row[1]))), default=None)


def _rows(lines: list[str], separator: str) -> Iterator[Row]:
    """Yield the rows that hold anything, without the empty fields at their ends."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    for row in reader:
        fields = [field.strip() for field in row]
        while fields and not fields[-1]:
            fields.pop()
        if fields:
            yield line, fields
        line = reader.line_num + 1


def _count_numbers(fields: list[str]) -> int:
    return sum(bool(text.NUMBER.fullmatch(field.replace(",", ".", 1))) for field in fields)


def _is_data(fields: list[str]) -> bool:
    """Tell a query, even a mistyped one, from a title or header, so that none is skipped."""
    words = re.findall(r"[^\s,;|]+", " ".join(fields))
    numbers = _count_numbers(words)
    return _count_numbers(fields) >= 6 or numbers >= min(len(words), max(3, len(words) / 2)) > 0


def _without_empty_columns(rows: list[Row]) -> list[Row]:
    used = {column for _, fields in rows for column, field in enumerate(fields) if field}
    return [
        (line, [field for column, field in enumerate(fields) if column in used])
        for line, fields in rows
    ]
