"""The Moving AI Lab's 2D maps (.map), as movingai.com/benchmarks/formats.html defines them."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from voxpath._limits import check_size
from voxpath.formats import text
from voxpath.formats.faults import Fault
from voxpath.formats.volume import Volume
from voxpath.frame import Frame

# Ground and swamp are open. Trees and what is out of bounds are not, nor is water, since it
# cannot be entered from the ground.
_OPEN, _ROCK = ".GS", "@OTW"
_UNKNOWN = re.compile(f"[^{_OPEN}{_ROCK}]", re.IGNORECASE | re.ASCII)
_SIDE = re.compile(r"(height|width)\s+0*([1-9]\d{0,29})", re.ASCII)
_HEADER = "a map begins with the lines 'type octile', 'height H', 'width W' and 'map'"


def read(path: Path) -> Volume:
    rows = ((line, row.strip()) for line, row in enumerate(text.lines_of(path), 1) if row.strip())
    width, height = _read_header(rows)
    check_size((width, height), 3)
    letters = bytearray()
    for line, row in rows:
        if len(letters) == width * height:
            raise Fault(f"line {line}: there are more rows than the height of {height}")
        if unknown := _UNKNOWN.search(row):
            raise Fault(
                f"line {line}: {unknown[0]!r} at x {unknown.start()} is no terrain; "
                f"{' '.join(_OPEN)} are open, and {' '.join(_ROCK)} are not"
            )
        if len(row) != width:
            raise Fault(f"line {line}: the row has {len(row)} cells, but the width is {width}")
        letters += row.upper().encode()
    if len(letters) < width * height:
        raise Fault(f"cut short: it has {len(letters) // width} of its {height} rows")
    is_open = np.isin(np.arange(256), list(_OPEN.encode()))[np.frombuffer(letters, np.uint8)]
    return Volume(is_open.reshape(height, width).T, Frame.named("xy"))


def _read_header(rows: Iterator[tuple[int, str]]) -> tuple[int, int]:
    """Read up to the line 'map', and return the width and the height."""
    sides: dict[str, int] = {}
    for line, row in rows:
        words = row.lower().split()
        if words == ["map"] and len(sides) == 2:
            return sides["width"], sides["height"]
        if (side := _SIDE.fullmatch(row.lower())) and side[1] not in sides:
            sides[side[1]] = int(side[2])
        elif words != ["type", "octile"]:
            raise Fault(f"line {line}: {_HEADER}, not {text.quoted(row)}")
    raise Fault(f"cut short: {_HEADER}")
