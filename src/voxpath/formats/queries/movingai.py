"""The Moving AI Lab's scenarios (.3dscen)."""

import re
from pathlib import Path

from voxpath.formats import text
from voxpath.formats.faults import Fault
from voxpath.formats.queries.pairs import Queries, from_rows

_VERSION = re.compile(r"version\s+\d+(\.\d+)?", re.IGNORECASE)


def read_queries(path: Path) -> Queries:
    """Read scenarios: a version, the map's name, then a start, a goal and a length a row."""
    rows = [(line, row) for line, row in enumerate(text.lines_of(path), 1) if row.strip()]
    line, first = rows.pop(0) if rows else (1, "")
    if not _VERSION.fullmatch(first.strip()):
        raise Fault(f"line {line}: scenarios begin 'version 1', not {text.quoted(first)}")
    if rows and sum(bool(text.NUMBER.fullmatch(word)) for word in rows[0][1].split()) < 3:
        del rows[0]  # the map's name
    # A row cut short inside its length would still have seven columns, but not eight.
    columns = max(7, len(rows[0][1].split())) if rows else 0
    pairs, lengths = [], []
    for line, row in rows:
        if len(words := row.split()) != columns:
            raise Fault(
                f"line {line}: {len(words)} column(s) where {columns} are expected, "
                "beginning sx sy sz gx gy gz length"
            )
        pairs.append([text.index(word, line) for word in words[:6]])
        lengths.append(text.length(words[6], line))
    return from_rows(pairs, lengths, [line for line, _ in rows])
