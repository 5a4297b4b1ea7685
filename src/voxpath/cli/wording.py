"""Results as text."""

from __future__ import annotations

import dataclasses
import itertools
import json
import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from voxpath.grid import Route, Tortuosity

_COMPASS = (("down", "up"), ("north", "south"), ("west", "east"))
_TORTUOSITY_COLUMNS = ("porosity", "through_fraction", "mean", "min")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def route_lines(route: Route, axes: Sequence[str] | None) -> Iterator[str]:
    """Describe a route by the names of the axes, or by the compass if there are none."""
    first, last = (",".join(map(str, cell)) for cell in route.cells[[0, -1]])
    yield f"length {route.length:.10g}, {counted(route.steps, 'step')}, from {first} to {last}"
    names = [(f"-{axis}", f"+{axis}") for axis in axes] if axes else _COMPASS
    legs = []
    for step, run in itertools.groupby(np.diff(route.cells, axis=0).tolist()):
        words = [name[change > 0] for name, change in zip(names, step, strict=True) if change]
        legs.append(f"{('' if axes else '-').join(words)} {sum(1 for _ in run)}")
    if legs:
        yield ", ".join(legs)


def route_json(route: Route | None) -> str:
    if route is None:
        return json.dumps({"length": None, "steps": None, "cells": None})
    return json.dumps({"length": route.length, "steps": route.steps, "cells": route.cells.tolist()})


def tortuosity_json(axis: int, result: Tortuosity) -> str:
    values = dataclasses.asdict(result)
    finite = {
        name: values[name] if values[name] < math.inf else None for name in _TORTUOSITY_COLUMNS
    }
    return json.dumps({"axis": axis, **finite})


def tortuosity_table(results: dict[int, Tortuosity]) -> str:
    rows: list[list[Any]] = [["axis", *(name.replace("_", " ") for name in _TORTUOSITY_COLUMNS)]]
    for axis, result in results.items():
        rows.append([axis, *(f"{getattr(result, name):.6f}" for name in _TORTUOSITY_COLUMNS)])
    return "\n".join("{:>4}  {:>8}  {:>16}  {:>9}  {:>9}".format(*row) for row in rows)
