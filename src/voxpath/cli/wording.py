"""A line as text, and as JSON."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from voxpath._messages import counted, with_unit

if TYPE_CHECKING:
    from voxpath import Line
    from voxpath.scene.base import Scene

CUT_CORNERS_ADVICE = "are kept apart only by corners; --cut-corners would join them"
_COMPASS = (("down", "up"), ("north", "south"), ("west", "east"))


def arrives(line: Line | None) -> bool:
    return line is not None and not line.gap


def stops_short(line: Line, scan: Scene) -> str:
    gap = with_unit(line.gap, scan.unit, 6)
    return f"the closest route stops short of the goal, by {gap} in a straight line"


def route_lines(line: Line, scan: Scene) -> Iterator[str]:
    first, last = (",".join(map(str, line.cells[end].tolist())) for end in (0, -1))
    yield f"length {line.length:.10g}, {counted(line.steps, 'step')}, from {first} to {last}"
    if line.steps and not line.is_centreline:
        yield ", ".join(_directions(line, scan))
    if line.cost_weighted:
        yield f"that length is cost-weighted; {_geometric_length(line, scan)}"


def _directions(line: Line, scan: Scene) -> Iterator[str]:
    """Describe each straight run by the names of the axes, or by the compass in a dungeon."""
    names = _COMPASS if scan.dungeon else [(f"-{axis}", f"+{axis}") for axis in scan.axes]

    def smallest_step(leg: Any) -> Any:
        """0,4,2 is twice 0,2,1."""
        times = 1 if isinstance(leg, str) else math.gcd(*leg)
        return leg if times == 1 else [by // times for by in leg]

    legs = (line.cells[1:] - line.cells[:-1] if line.legs is None else line.legs["offset"]).tolist()
    if line.legs is not None:
        for at in line.legs["is_link"].nonzero()[0].tolist():
            legs[at] = f"link to {','.join(map(str, line.cells[at + 1].tolist()))}"
    for step, run in itertools.groupby(legs, smallest_step):
        if isinstance(step, str):
            yield from run
            continue
        count = sum(itertools.starmap(math.gcd, run))
        moves = [(name[by > 0], abs(by)) for name, by in zip(names, step, strict=True) if by]
        if max(map(abs, step)) == 1:
            yield f"{('-' if scan.dungeon else '').join(word for word, _ in moves)} {count}"
        else:
            yield "(" + " ".join(f"{word} {cells * count}" for word, cells in moves) + ")"


def _geometric_length(line: Line, scan: Scene) -> str:
    return f"the geometric length is {with_unit(line.geometric_length, scan.unit, 10)}"


def measured_lines(line: Line, scan: Scene, world: bool, with_length: bool) -> Iterator[str]:
    least, mean = line.least_clearance, line.mean_clearance
    if with_length:
        yield _geometric_length(line, scan)
    if least == math.inf:
        yield "the clearance is infinite, since there is neither rock nor wall"
    elif least is not None and mean is not None:
        yield (
            f"the least clearance is {with_unit(least, scan.unit, 4)}, "
            f"and the mean {with_unit(mean, scan.unit, 4)}"
        )
    if (place := line.narrowest) is not None and line.radius is not None:
        radius, along = (with_unit(at[place], scan.unit, 4) for at in (line.radius, line.along))
        cell = ",".join(map(str, line.cells[place].tolist()))
        point = f", at {scan.frame.written_point(_indices(line)[place])}" if world else ""
        if line.radius[place] < math.inf:
            yield f"it is narrowest after {along}, with radius {radius}, in cell {cell}{point}"
        if ratio := _length_over_straight(line, scan):
            yield f"the length is {ratio:.4f} times the straight distance between the ends"
    if world:
        first, last = (scan.frame.written_point(_indices(line)[end]) for end in (0, -1))
        yield f"in the world{' (RAS)' * scan.frame.is_anatomical}, it runs from {first} to {last}"


def _indices(line: Line) -> Any:
    return line.cells if line.indices is None else line.indices


def _length_over_straight(line: Line, scan: Scene) -> float | None:
    """There is none for a loop, whose ends are in one place."""
    first, last = _indices(line)[[0, -1]]
    is_loop = abs(last - first).max() < 1 and line.steps != 1
    return None if is_loop else line.length / float(scan.metric.lengths(last - first))


def route_values(
    line: Line | None, scan: Scene, is_cost_weighted: bool, is_measured: bool
) -> dict[str, Any]:
    """Return the keys of a route's JSON, which are there even if the route is not."""
    values = {
        "length": line and line.length,
        "steps": line and line.steps,
        "cells": line and line.cells.tolist(),
        "geometric_length": line and line.geometric_length,
        "cost_weighted": is_cost_weighted,
    }
    if not is_measured:
        return values
    return values | {
        "least_clearance": for_json(line and line.least_clearance),
        "mean_clearance": for_json(line and line.mean_clearance),
        "points": line and scan.to_world(_indices(line)).tolist(),
        "unit": scan.unit,
        "space": "RAS" if scan.frame.is_anatomical else None,
    }


def centreline_values(line: Line | None, scan: Scene) -> dict[str, Any]:
    """Return the keys that a centreline adds to those of a route."""

    def listed(values: Any) -> list[float | None]:
        return list(map(for_json, values.tolist()))

    return {
        "along": line and listed(line.along),
        "clearance": line and listed(line.clearance),
        "radius": line and listed(line.radius),
        "narrowest": line and line.narrowest,
        "length_over_straight": line and _length_over_straight(line, scan),
    }


def for_json(value: Any) -> Any:
    """JSON has neither inf nor NaN, so both become null."""
    return None if isinstance(value, float) and not math.isfinite(value) else value
