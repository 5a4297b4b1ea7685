"""The compiled search loops: core/bindings.cpp. Only grid/ and _solve.py may use them.

A block is a C-ordered 3D array that stands for the box of the grid which begins at `corner`.
Nodes are the core's own numbers for cells. A search releases the GIL, and a few times a second it
handles signals and calls `report` with the cells reached so far. What those raise ends the search.
"""

import enum
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

_Cell: TypeAlias = Sequence[int]
_Nodes: TypeAlias = NDArray[np.uint32]
_Report: TypeAlias = Callable[[int], None]
# A route's cells and length, and the bytes of any legs: see Leg in core/grid/predecessor_map.h.
_Route: TypeAlias = tuple[NDArray[np.int32], float, NDArray[np.uint8] | None]

class Lattice:
    def __init__(self, shape: Sequence[int], /) -> None: ...
    def count_open(self) -> int: ...
    def set_open(self, corner: Sequence[int], block: NDArray[np.uint8], /) -> None: ...
    def get_open(self, corner: Sequence[int], block: NDArray[np.uint8], /) -> None: ...
    def copy(self) -> Lattice: ...
    def open_at(self, nodes: _Nodes, /) -> NDArray[np.bool_]: ...
    def edit(self, nodes: _Nodes, is_open: NDArray[np.uint8], /) -> None:
        """Not for the lattice of a Terrain, which must know of every change."""

    def nodes_in(
        self, corner: Sequence[int], mask: NDArray[np.uint8], keeps_rock: bool, /
    ) -> _Nodes: ...
    def nodes_of(self, cells: NDArray[np.int64], keeps_rock: bool, /) -> _Nodes:
        """Stops short at the first cell that is outside, or is rock that is not kept."""

    def node_of(self, cell: Sequence[int], keeps_rock: bool, /) -> int:
        """It is 0 where `nodes_of` would stop."""

    def cells_of(self, nodes: _Nodes, /) -> NDArray[np.int64]: ...

class Metric:
    def __init__(self, spacing: Sequence[float], shear: Sequence[float], /) -> None: ...
    def move_lengths(self) -> list[float]: ...
    def clearance(
        self, is_open: NDArray[np.uint8], walls: Sequence[Sequence[bool]], is_rock_solid: bool, /
    ) -> NDArray[np.float32]:
        """The arguments are those of Obstacles in core/grid/clearance.h."""

class StepSet:
    def __init__(
        self,
        lattice: Lattice,
        steps: Sequence[tuple[_Cell, float, Sequence[tuple[_Cell, _Cell]]]],
        link_starts: _Nodes,
        link_ends: _Nodes,
        link_lengths: NDArray[np.float64],
        wraps: Sequence[bool],
        charges_on_entry: bool,
        /,
    ) -> None:
        """A step is its offset, its length, and the corner and shape of each box that it sweeps."""

class Terrain:
    @property
    def least_cost(self) -> float: ...
    @overload
    def __init__(self, other: Terrain, copied_lattice: Lattice, /) -> None: ...
    @overload
    def __init__(
        self,
        lattice: Lattice,
        neighbours: int,
        cut_corners: bool,
        metric: Metric,
        any_angle: bool,
        wide_sight: bool,
        /,
    ) -> None: ...
    def sees(
        self,
        firsts: NDArray[np.int64],
        lasts: NDArray[np.int64],
        answers: NDArray[np.uint8],
        report: _Report,
        /,
    ) -> None: ...
    def edit(
        self,
        nodes: _Nodes,
        is_open: NDArray[np.uint8],
        costed: _Nodes,
        costs: NDArray[np.float64],
        /,
    ) -> None:
        """`costs` may be empty. No search or predecessor map may be using this terrain."""

    def costs_at(self, nodes: _Nodes, /) -> NDArray[np.float64]: ...
    def convert_costs(self, to_float64: bool, /) -> None: ...
    def use_step_set(self, step_set: StepSet, room: Lattice, /) -> None: ...
    def unshare_costs(self) -> None: ...
    def find_least_cost(self) -> None: ...
    def set_costs(self, corner: Sequence[int], block: NDArray[np.floating], /) -> None: ...
    def get_costs(self, corner: Sequence[int], block: NDArray[np.floating], /) -> None: ...

class Router:
    def route(
        self, terrain: Terrain, starts: _Nodes, goals: _Nodes, limit: float, report: _Report, /
    ) -> _Route | None: ...
    def closest_route(
        self, terrain: Terrain, starts: _Nodes, goals: _Nodes, limit: float, report: _Report, /
    ) -> _Route | None: ...
    def measure(
        self,
        terrain: Terrain,
        starts: _Nodes,
        goals: _Nodes,
        limit: float,
        lengths: NDArray[np.float64],
        report: _Report,
        /,
    ) -> None:
        """Fill in `lengths`. Each query has an equal share of the starts, and of the goals."""

class Precision(enum.Enum):
    FLOAT32 = 0
    FLOAT64 = 1

class PredecessorMap:
    def cells_before(self, cells: NDArray[np.int64], /) -> NDArray[np.int32]: ...
    def nearest_sources(self, named: _Nodes, report: _Report, /) -> NDArray[np.int32]: ...
    def route_to(self, end: _Nodes, report: _Report, /) -> _Route | None: ...
    def get_parent_moves(self, corner: Sequence[int], block: NDArray[np.uint8], /) -> None: ...
    def get_parents(self, corner: Sequence[int], block: NDArray[np.int32], /) -> None:
        """The block has a fourth axis, for the three indices."""

def flood(
    terrain: Terrain,
    sources: _Nodes,
    initial_distances: NDArray[np.float64],
    unit: float = ...,
    limit: float = ...,
    always_rises: bool = ...,
    threads: int = ...,
    needs_predecessors: bool = ...,
    is_backward: bool = ...,
    settled: tuple[_Nodes, NDArray[np.float64], _Nodes] | None = ...,
    *,
    precision: Precision,
    report: _Report,
) -> tuple[NDArray[Any], PredecessorMap | None, bool, bool]:
    """The arguments are those of FloodJob in core/grid/flood_job.h, and the result is a Flood."""

def share_in_reach(terrain: Terrain, sources: _Nodes, limit: float, /) -> float: ...
def count_joined(terrain: Terrain, sources: _Nodes, report: _Report, /) -> int: ...
def joins(terrain: Terrain, starts: _Nodes, goals: _Nodes, report: _Report, /) -> bool: ...
def fit_float32(values: NDArray[np.float64], /) -> bool: ...
def escape_minutes(shape: Sequence[int], cells: str, /) -> int | None: ...

# The thresholds in core/support/tuning.h, for tests to set.
tuning: Any
