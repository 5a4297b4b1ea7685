"""Results as text."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from voxpath._messages import counted

if TYPE_CHECKING:
    from voxpath.formats import Frame, Volume
    from voxpath.formats.measures import MeasuredRoute
    from voxpath.formats.outcome import Outcome
    from voxpath.formats.seeds import SeedTally
    from voxpath.grid import Route

CUT_CORNERS_ADVICE = "are kept apart only by corners; --cut-corners would join them"
_COMPASS = (("down", "up"), ("north", "south"), ("west", "east"))


def seeds_used(tally: SeedTally) -> str:
    seeds = counted(tally.cells, "seed cell")
    if tally.used_cells == tally.cells:
        return f"Used {seeds}"
    return f"Used {tally.used_cells:,} of {seeds}; the rest are in rock, or too near it"


def no_route(limit: float | None, radius: float, has_costs: bool) -> str:
    from voxpath.formats.outcome import conditions

    return f"no route{conditions(limit, radius, has_costs)}"


def stops_short(outcome: Outcome, frame: Frame) -> str:
    from voxpath.formats.ends import with_unit

    gap = with_unit(outcome.gap, frame, 6)
    return f"the closest route stops short of the goal, by {gap} in a straight line"


def route_lines(route: Route, volume: Volume, has_costs: bool) -> Iterator[str]:
    first, last = (",".join(map(str, route.cells[end].tolist())) for end in (0, -1))
    yield f"length {route.length:.10g}, {counted(route.steps, 'step')}, from {first} to {last}"
    if route.steps:
        yield ", ".join(_directions(route, volume))
    if has_costs:
        yield f"that length is cost-weighted; {_geometric_length(route, volume.frame)}"


def _directions(route: Route, volume: Volume) -> Iterator[str]:
    """Describe each straight run by the names of the axes, or by the compass in a dungeon."""
    import numpy as np

    names = _COMPASS if volume.dungeon else [(f"-{axis}", f"+{axis}") for axis in volume.frame.axes]
    legs = np.diff(route.cells, axis=0)
    # A leg repeats one smallest step: 0,4,2 is twice 0,2,1.
    repeats = np.gcd.reduce(legs, axis=1)
    steps = zip((legs // repeats[:, None]).tolist(), repeats.tolist(), strict=True)
    for step, run in itertools.groupby(steps, key=lambda pair: pair[0]):
        count = sum(times for _, times in run)
        moves = [(name[by > 0], abs(by)) for name, by in zip(names, step, strict=True) if by]
        if max(map(abs, step)) == 1:
            yield f"{('-' if volume.dungeon else '').join(word for word, _ in moves)} {count}"
        else:
            yield "(" + " ".join(f"{word} {cells * count}" for word, cells in moves) + ")"


def _geometric_length(route: Route, frame: Frame) -> str:
    from voxpath.formats.ends import with_unit

    return f"the geometric length is {with_unit(route.geometric_length, frame, 10)}"


def measured_lines(measured: MeasuredRoute, world: bool, with_length: bool) -> Iterator[str]:
    from voxpath.formats.ends import with_unit, written_point

    frame, clearance = measured.frame, measured.clearance
    if with_length:
        yield _geometric_length(measured.route, frame)
    if clearance and clearance.least == math.inf:
        yield "the clearance is infinite, since there is no rock"
    elif clearance:
        least, mean = (with_unit(room, frame, 4) for room in (clearance.least, clearance.mean))
        yield f"the least clearance is {least}, and the mean {mean}"
    if world:
        first, last = (written_point(measured.points[end], frame) for end in (0, -1))
        yield f"in the world{' (RAS)' * frame.is_anatomical}, it runs from {first} to {last}"


def route_values(route: Route | None, has_costs: bool) -> dict[str, Any]:
    """Return the keys that every route's JSON has."""
    return {
        "length": route and route.length,
        "steps": route and route.steps,
        "cells": route and route.cells.tolist(),
        "geometric_length": route and route.geometric_length,
        "cost_weighted": has_costs,
    }


def closest_values(outcome: Outcome) -> dict[str, Any]:
    """Return the further keys with --closest, where a route may not be a whole one."""
    return {"reaches_goal": outcome.arrives, "gap": outcome.gap if outcome.gap < math.inf else None}


def measured_values(measured: MeasuredRoute | None, frame: Frame) -> dict[str, Any]:
    """Return the further keys of a measured route. JSON has no inf, so that is null."""
    clearance = measured.clearance if measured else None
    if clearance and clearance.least == math.inf:
        clearance = None
    return {
        "least_clearance": clearance and clearance.least,
        "mean_clearance": clearance and clearance.mean,
        "points": measured and measured.points.tolist(),
        "unit": frame.unit,
        "space": "RAS" if frame.is_anatomical else None,
    }
