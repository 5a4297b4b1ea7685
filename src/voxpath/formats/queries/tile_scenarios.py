"""The Moving AI Lab's scenarios for 2D maps (.map.scen)."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from voxpath._messages import shape_text
from voxpath.formats import text
from voxpath.formats.faults import Fault
from voxpath.formats.queries.movingai import axes_of_scenarios, rows_after_version
from voxpath.formats.queries.pairs import Asked, Queries, Query, Tolerance, gathered

_COLUMNS = ("bucket", "map", "width", "height", "sx", "sy", "gx", "gy", "length")
# Lengths are printed to six digits, or in some files to two decimals.
_SIX_DIGITS, _TWO_DECIMALS = Tolerance(1e-5), Tolerance(1e-5, 0.005)


def read_queries(path: Path, asked: Asked) -> Queries:
    axes, decimals = axes_of_scenarios(2, asked), set()

    def each_query() -> Iterator[Query]:
        for line, words in rows_after_version(path):
            if len(words) < len(_COLUMNS):
                expected = f"{len(_COLUMNS)} are expected: {' '.join(_COLUMNS)}"
                raise Fault(f"line {line}: {len(words)} column(s) where {expected}")
            *numbers, length = words[-7:]  # from the right, since the map's name may hold spaces
            if len(words) > len(_COLUMNS) and text.NUMBER.fullmatch(words[-8]):
                raise Fault(f"line {line}: too many numbers; a row is {' '.join(_COLUMNS)}")
            size, start, goal = (
                [text.index(numbers[first + axis], line) for axis in axes] for first in (0, 2, 4)
            )
            if asked.shape and tuple(size) != asked.shape:
                raise Fault(
                    f"line {line}: is for a map of {shape_text(size)}, but the grid is "
                    f"{shape_text(asked.shape)}; give that map, or correct the width and height"
                )
            decimals.add(len(length.partition(".")[2]))
            yield line, start + goal, text.length(length, line)

    queries = gathered(each_query())
    tolerance = _TWO_DECIMALS if decimals == {2} else _SIX_DIGITS
    return replace(queries, tolerance=tolerance)
