"""What the options of `load` come to, before any grid is made. Chunked work begins here too."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from voxpath import formats
from voxpath._limits import check_size, grid_bytes, search_bytes
from voxpath.formats.faults import DAMAGED, naming_file
from voxpath.formats.picking import Pick, Raw
from voxpath.formats.volume import Source, Volume
from voxpath.grid import Grid, with_rule_by_default
from voxpath.grid.moves import CostRule, Moves, Neighbours, check_one_rule
from voxpath.grid.radius import checked_radius
from voxpath.scene.movement import links_in, numbered_wrap, upright_moves
from voxpath.scene.openness import Open, OpenRule, open_rule, passable
from voxpath.scene.overlay import masked_overlay, unmasked
from voxpath.scene.region import masked_like, within_region


@dataclass(frozen=True)
class Inputs:
    volume: Volume
    rule: OpenRule | None
    costs: Volume | None
    moves: Moves
    radius: float
    are_neighbours_named: bool  # by the user, and not by default

    @property
    def files(self) -> tuple[str, ...]:
        return (*self.volume.files, *(self.costs.files if self.costs else ()))

    def grid(self) -> Grid:
        """Read the values into a grid, unless it would be too large to search."""
        volume, moves, has_costs = self.volume, self.moves, self.costs is not None
        shape = (1, *volume.shape)[-3:]  # a 2D grid takes as much as one level
        least = min(
            search_bytes(shape, moves.has_equal_steps(has_costs), for_field, moves.is_any_angle)
            for for_field in (False, True)
        )
        with naming_file(volume.source):
            check_size(volume.shape, grid_bytes(shape, 4 * has_costs) + least)
        is_open, cost, name = passable(volume, self.rule), None, volume.source
        if self.costs:
            with naming_file(self.costs.source, DAMAGED):
                check_size(volume.shape, self.costs.values.dtype.itemsize)
            cost, name = np.asarray(self.costs.values), f"{name} with {self.costs.source}"
        with naming_file(name):
            grid = Grid(is_open, **moves.options, cost=cost, radius=self.radius)
        return grid if self.are_neighbours_named else with_rule_by_default(grid)

    def for_tortuosity(self) -> Self:
        """Unless the user names a rule, tortuosity takes any-angle steps in every kind of file."""
        if self.are_neighbours_named:
            return self
        return replace(self, moves=self.moves.at_any_angle())


@dataclass(frozen=True, kw_only=True)
class Options:
    open: Open = None
    dungeon: int | None = None
    array: str | int | None = None
    pick: Pick = None
    raw: Raw = None
    neighbours: Neighbours | None = None
    cut_corners: bool = False
    spacing: float | Sequence[float] | None = None
    cost: Source | None = None
    region: Source | None = None
    radius: float = 0
    moves: Any = None
    links: Any = ()
    wrap: int | str | Sequence[int | str] = ()
    size: int | Sequence[int] | None = None
    cost_rule: CostRule = "cross"

    def read_one(self, source: Source) -> Inputs:
        return self._applied_to(formats.read_one(source, **self._for_reading))

    def read_all(self, source: Source) -> Iterator[Inputs]:
        return map(self._applied_to, formats.read(source, **self._for_reading))

    @property
    def _for_reading(self) -> dict[str, Any]:
        names = ("dungeon", "array", "pick", "raw", "spacing")
        return {name: getattr(self, name) for name in names}

    def _applied_to(self, volume: Volume) -> Inputs:
        is_named = self.neighbours is not None
        by_default = volume.neighbours if self.moves is None else None  # moves take their place
        neighbours = self.neighbours if is_named else by_default
        links = self.links
        if isinstance(links, str | os.PathLike):
            volume = replace(volume, files=(*volume.files, os.path.abspath(links)))
            links = links_in(links, volume)
        with naming_file(volume.source):
            sides = volume.frame.sides
            moves = Moves.checked(
                neighbours, self.cut_corners, sides, len(sides), volume.frame.shear
            )
            radius = checked_radius(self.radius)
            check_one_rule(self.neighbours, self.moves)
            own, wrap = (
                upright_moves(self.moves, volume.frame),
                numbered_wrap(self.wrap, volume.frame),
            )
            moves = moves.extended(
                volume.shape, radius, own, links, wrap, self.size, self.cost_rule
            )
        if self.region is not None:
            volume = within_region(volume, self.region)
        rule = open_rule(volume, self.open)
        costs = None
        if self.cost is not None:
            costs = masked_overlay(self.cost, volume, "cost")
            volume, costs = masked_like(volume, costs.values), unmasked(costs, "cost")
        return Inputs(volume, rule, costs, moves, radius, is_named)
