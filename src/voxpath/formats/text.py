"""What the text formats share: lines, and the numbers in them."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

from voxpath.formats.faults import Fault

NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.000")
_LARGEST_INDEX = 2**32


def lines_of(path: Path) -> Iterator[str]:
    """Yield each line. Bytes that are not UTF-8 can do harm only where a number should be."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        first = file.readline()
        if "\0" in first:
            raise Fault("the file is UTF-16 or binary; save it as UTF-8 text")
        yield first
        yield from file


def quoted(text: str) -> str:
    return repr(text.strip()[:40])


def index(text: str, line: int) -> int:
    """Read one coordinate. Spreadsheets and `numpy.savetxt` may write 3 as 3.0 or 3.00e+00."""
    if text.isdecimal() and len(text) < 10:  # the usual case, made quick
        return int(text)
    if _THOUSANDS.fullmatch(text):
        raise Fault(f"line {line}: {text} could be {text[:-4]} or {text[:-4]}000; write it so")
    value = float(text) if NUMBER.fullmatch(text) else math.nan
    if not value.is_integer() and not math.isinf(value):
        raise Fault(f"line {line}: a coordinate must be a whole number, not {quoted(text)}")
    if value < 0:
        raise Fault(f"line {line}: the coordinate {text[:40]} is negative; cells count from 0")
    if value > _LARGEST_INDEX:
        raise Fault(f"line {line}: the coordinate {quoted(text)} is outside any grid")
    return int(value)


def length(text: str, line: int) -> float:
    """Read a listed length, which is `inf` where there is no route."""
    if not (NUMBER.fullmatch(text) or text.lower() == "inf") or float(text) < 0:
        raise Fault(f"line {line}: a length must be a number from 0, or inf, not {quoted(text)}")
    return float(text)
