"""Changes a grid's cells, while searches and fields go on with the cells that they began with.

This is copy-on-write: an engine is changed in place only if nothing else is using it.
"""

import math
import os
import threading
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath import _core
from voxpath.grid import checks, selection
from voxpath.grid._engine import Engine
from voxpath.grid._layers import Nodes

_NO_COSTS = np.empty(0)
_FLOAT32, _FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)

# Guards every Editor, and is held for the whole of an edit. A fork waits for it, or the child could
# inherit half an edit, and a lock that nothing releases.
_lock = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


class Editor:
    def __init__(self, engine: Engine) -> None:
        self.shape, self.moves, self.radius = engine.shape, engine.moves, engine.layers.radius
        self._engine = engine
        self._lent: Callable[[], Engine | None] = _nothing

    def lend(self) -> Engine:
        """Return the grid as it is now. It stays so for as long as the caller keeps it."""
        with _lock:
            lent = self._lent()
            if lent is None:
                # Borrowers share a twin of the engine. We hold it weakly, so it lives just as long
                # as any of them does, and that tells an edit whether it must copy.
                lent = object.__new__(Engine)
                lent.__dict__ = self._engine.__dict__
                self._lent = weakref.ref(lent)
            return lent

    def edit(self, cells: selection.Cells, passable: Any, cost: Any) -> None:
        if passable is None and cost is None:
            raise ValueError("edit needs passable=, cost= or both")
        with _lock:
            engine = self._engine
            nodes = engine.nodes(cells, "cell", rock="keep")
            given, is_open, costs = _new_values(engine, cells, nodes, passable, cost)
            cost_type = _type_that_holds(costs, engine.cost_type)
            # The first passable cell with a cost of inf makes the given and open cells differ.
            splits_given = is_open is not given and engine.layers.open is engine.layers.given
            if self._lent() is not None or cost_type is not engine.cost_type or splits_given:
                engine = engine.copy(cost_type, splits_given)
            engine.edit(nodes, given.view(np.uint8), is_open.view(np.uint8), costs)
            self._engine, self._lent = engine, _nothing


def _nothing() -> None:
    return None


def _new_values(
    engine: Engine, cells: selection.Cells, nodes: Nodes, passable: Any, cost: Any
) -> tuple[NDArray[np.bool_], NDArray[np.bool_], NDArray[np.float64]]:
    """Check an edit. Return whether each cell is passable and open, and any new costs."""
    if passable is None:
        given = engine.layers.given.open_at(nodes)
    else:
        given = one_each(passable, "passable", engine, cells, len(nodes), if_masked=False)
        if len(nodes) and given.dtype != bool:
            raise ValueError(f"passable must be True or False, or a bool array, not {given.dtype}")
    if not len(nodes):
        no_cells = np.empty(0, bool)
        return no_cells, no_cells, _NO_COSTS
    if cost is None and engine.cost_type is None:
        return given, given, _NO_COSTS
    if cost is None:
        costs = engine.terrain.costs_at(nodes)
    else:
        costs = one_each(cost, "cost", engine, cells, len(nodes), if_masked=math.inf)
    is_open = checks.open_under_costs(
        costs, given, engine.moves, lambda index: engine.layers.cells_of(nodes[index])[0]
    )
    return given, is_open, _NO_COSTS if cost is None else costs.astype(float, copy=False)


def one_each(
    values: Any, name: str, engine: Engine, cells: selection.Cells, count: int, if_masked: object
) -> NDArray[Any]:
    """Return a new list of one value for each cell."""
    if count == 1 and type(values) in (bool, int, float):  # the usual case, made quick
        return np.array([values])
    array = np.array(values, order="C")
    if selection.is_masked(values):
        array = np.where(np.ma.getmaskarray(values), np.asarray(if_masked), array)
    if array.ndim == 0:
        return array.repeat(count)
    shapes: list[tuple[int, ...]] = [(count,)]
    if array.shape not in shapes:
        chosen = selection.select(cells, engine.shape, "cell")
        if len(chosen.slices) == 1 and not len(chosen.listed):  # as NumPy would shape that slice
            shapes.append(np.broadcast_to(0, chosen.shape)[chosen.slices[0]].shape)
    if array.shape not in shapes:
        raise ValueError(
            f"{name} has shape {array.shape}; it must be one value, or one for each of the "
            f"{count} cells, of shape {shapes[-1]}"
        )
    return array.ravel()


def _type_that_holds(
    costs: NDArray[np.float64], kept: np.dtype[Any] | None
) -> np.dtype[Any] | None:
    if not len(costs) or kept is _FLOAT64:
        return kept
    return _FLOAT32 if _core.fit_float32(costs) else _FLOAT64
