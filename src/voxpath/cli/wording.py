"""Results as text."""

from __future__ import annotations

import itertools
import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from voxpath.formats import Volume
    from voxpath.grid import Route

CUT_CORNERS_ADVICE = "are kept apart only by corners; --cut-corners would join them"
_COMPASS = (("down", "up"), ("north", "south"), ("west", "east"))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def route_lines(route: Route, volume: Volume, has_costs: bool) -> Iterator[str]:
    """Describe a route by the names of the axes, or by the compass in a dungeon."""
    first, last = (",".join(map(str, route.cells[end].tolist())) for end in (0, -1))
    yield f"length {route.length:.10g}, {counted(route.steps, 'step')}, from {first} to {last}"
    names = _COMPASS if volume.dungeon else [(f"-{axis}", f"+{axis}") for axis in volume.frame.axes]
    legs = []
    for step, run in itertools.groupby((route.cells[1:] - route.cells[:-1]).tolist()):
        words = [name[change > 0] for name, change in zip(names, step, strict=True) if change]
        legs.append(f"{('-' if volume.dungeon else '').join(words)} {sum(1 for _ in run)}")
    if legs:
        yield ", ".join(legs)
    if has_costs:
        geometric = f"{route.geometric_length:.10g} {volume.frame.unit or ''}".rstrip()
        yield f"that length is cost-weighted; the geometric length is {geometric}"


def route_json(route: Route | None, has_costs: bool) -> str:
    return json.dumps(
        {
            "length": route and route.length,
            "steps": route and route.steps,
            "cells": route and route.cells.tolist(),
            "geometric_length": route and route.geometric_length,
            "cost_weighted": has_costs,
        }
    )
