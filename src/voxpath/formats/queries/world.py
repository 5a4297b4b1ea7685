"""Tables whose coordinates are points of the world: how a header shows that, and their cells."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from voxpath._messages import option, written
from voxpath.formats import text
from voxpath.formats.faults import Fault
from voxpath.formats.queries.pairs import Asked, Queries, world_advice, world_option
from voxpath.frame import NANOMETRES, Frame, usual_unit

CELL_UNITS = ("px", "pixel", "pixels", "vox", "voxel", "voxels", "cell", "cells", "index")
_WORLD_WORDS = {"world", "ras", "easting", "northing"}
_DEGREE_WORDS = {"lat", "latitude", "lon", "lng", "long", "longitude", "deg", "degrees"}
_SURVEY_FOOT = "US survey foot"
_FARTHEST_INDEX = 2**32


def words_of(title: str) -> list[str]:
    """Split a column's title into words and numbers, in lower case.

    >>> words_of("startX2 (mm)")
    ['start', 'x', '2', 'mm']
    """
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", title).lower())


def unit_in(title: str) -> str | None:
    """Return the unit of length in which a column's title ends, after its name."""
    if _SURVEY_FOOT.lower() in title.lower():
        return _SURVEY_FOOT
    words = words_of(title)
    unit = usual_unit(words[-1]) if len(words) > 1 else None
    return unit if unit in NANOMETRES else None


def stated_units(titles: Sequence[str], asked: Asked) -> list[str | None]:
    """Return the unit of each column of coordinates. Refuse titles that deny `asked.world`."""
    words = {word for title in titles for word in words_of(title)}
    units = [unit_in(title) for title in titles]
    if "out" in words:  # as in x_in and x_out, which are no inches
        units = [None if unit == "inch" else unit for unit in units]
    if words & _DEGREE_WORDS:
        raise Fault("the coordinates are in degrees; project them to the grid's own x and y")
    if "lps" in words:
        raise Fault(f"the coordinates are LPS, but {world_option()} takes RAS; negate x and y")
    if asked.world:
        if cells := sorted(words.intersection(CELL_UNITS)):
            raise Fault(f"the coordinates count cells ({cells[0]}); leave out {world_option()}")
    elif any(units):
        raise Fault(
            f"the coordinates are in {next(filter(None, units))}, not cells; {world_advice()}"
        )
    elif words & _WORLD_WORDS:
        raise Fault(f"the coordinates are not cells; {world_advice()}")
    return units


def unit_factors(units: Sequence[str | None], frame: Frame) -> list[float]:
    """Return what turns each column into the grid's unit."""
    if not (stated := sorted(set(filter(None, units)))):
        return [1.0] * len(units)
    if not frame.spacing:
        raise Fault(
            f"the coordinates are in {stated[0]}, but the grid's cells have no size; "
            f"give it in {stated[0]} with {option('spacing')}"
        )
    # Medical formats mean mm if they do not say. Any other grid with no unit is in the table's.
    own = usual_unit(frame.unit or "") or ("mm" if frame.is_anatomical else stated[0])
    if own not in NANOMETRES or not (frame.unit or frame.is_anatomical or len(stated) == 1):
        raise Fault(
            f"cannot convert {' and '.join(stated)} to the grid's unit, which is not known; "
            "give the points in that unit, and name none"
        )
    sizes = NANOMETRES | ({"foot": NANOMETRES[own]} if own == _SURVEY_FOOT else {})
    factors = [sizes[unit or own] / sizes[own] for unit in units]
    if None in units and set(factors) != {1}:
        raise Fault(f"the grid is in {own}, and only some columns give their unit; give it in all")
    return factors


def coordinate(field: str, line: int) -> float:
    field = field.replace("\N{MINUS SIGN}", "-")
    if not text.NUMBER.fullmatch(field) or math.isinf(number := float(field)):
        raise Fault(f"line {line}: a coordinate must be a number, not {text.quoted(field)}")
    return number


def in_cells(
    queries: Queries, units: Sequence[str | None], factors: Sequence[float], asked: Asked
) -> Queries:
    """Replace each point by the cell that holds it, as `cell_at` does, and keep the points."""
    given = np.stack([queries.starts, queries.goals], axis=1).astype(float)  # by row, end and axis
    with np.errstate(all="ignore"):
        cells = np.floor(asked.frame.to_index(given * np.reshape(factors, (2, -1))) + 0.5)
    is_inside = ((cells >= 0) & (cells < (asked.shape or _FARTHEST_INDEX))).all(axis=2)
    if not is_inside.all():
        row, end = np.argwhere(~is_inside)[0]
        point = f"the {('start', 'goal')[end]} at {written(given[row, end])}"
        hint = " (x, y, z are read as RAS; from LPS, negate x and y)" * asked.frame.is_anatomical
        raise Fault(f"line {queries.lines[row]}: {point} is outside the grid{hint}")
    names = [f"{end}_{axis}" for end in ("start", "goal") for axis in "xyz"[: asked.axis_count]]
    if set(factors) != {1}:
        names = [f"{name} ({unit})" for name, unit in zip(names, units, strict=True)]
    points = dict(zip(names, given.reshape(len(given), -1).T, strict=True))
    starts, goals = cells.astype(np.int64).swapaxes(0, 1)
    return replace(queries, starts=starts, goals=goals, points=points)
