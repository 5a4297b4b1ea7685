"""Grid, its results and the checks on its arguments. This package is the one user of the core."""

from voxpath.grid._field import Field
from voxpath.grid._grid import Grid, with_rule_by_default
from voxpath.grid._results import Route, Tortuosity
from voxpath.grid.walking import Walk

__all__ = ["Field", "Grid", "Route", "Tortuosity", "Walk", "with_rule_by_default"]
