"""Rows of tortuosity as a table for a spreadsheet."""

import csv
import io
import math
import re
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from voxpath.formats.text import NUMBER

# A leading apostrophe gets another, so that taking one off always gives the text back.
_FORMULA = re.compile(r"\s*[=+\-@#']")
# The only words that a spreadsheet finds in a number, a date or a time: 1e5, Sept2, 3 pm.
_WORD_IN_A_VALUE = re.compile(
    r"[etz]|[ap]m?|jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?"
    r"|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?"
)


def write(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    # The widest row sets the order, since those of 2D and 3D files may mix.
    widest, table = max(rows, key=len), io.StringIO()
    columns = list(dict.fromkeys(chain(widest, *rows)))
    # All text is quoted, since some spreadsheets split at a semicolon too.
    writer = csv.writer(table, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    csv.writer(table, lineterminator="\n").writerow(columns)
    writer.writerows([_entry(column, row.get(column)) for column in columns] for row in rows)
    text = table.getvalue()
    # Excel takes a file for UTF-8 only if it begins with a byte order mark.
    path.write_bytes(text.encode("ascii" if text.isascii() else "utf-8-sig", "backslashreplace"))


def _entry(column: str, value: Any) -> Any:
    if not isinstance(value, str):
        return None if isinstance(value, float) and math.isnan(value) else value
    if column == "phase" and NUMBER.fullmatch(value):
        return int(value) if value.lstrip("-").isdecimal() else float(value)
    return _kept_as_text(value)


def _kept_as_text(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would run, or turn into a number or a date.

    >>> print(*map(_kept_as_text, ["=1+1.tif", "007", "Sept2", "007.tif", "<90"]))
    '=1+1.tif '007 'Sept2 007.tif <90
    """
    plain = text.strip().lower()
    looks_like_a_value = plain in ("true", "false") or (
        re.search(r"\d", plain)
        and not plain.startswith(("<", ">"))
        and all(map(_WORD_IN_A_VALUE.fullmatch, re.findall(r"[^\W\d]+", plain)))
    )
    return f"'{text}" if _FORMULA.match(text) or looks_like_a_value else text
