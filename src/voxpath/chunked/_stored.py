"""A stored field, which gives routes from its sources by reading only the chunks near them."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from voxpath import formats
from voxpath.chunked._nearby import SceneOnDisk
from voxpath.chunked._trace import route
from voxpath.formats.faults import DAMAGED, naming_file
from voxpath.formats.field_store import ROCK, FieldStore, is_reached, is_usable_cell
from voxpath.formats.volume import FilePath
from voxpath.grid import Grid, boxes, checks
from voxpath.grid.boxes import Box, Cell
from voxpath.grid.moves import checked_flag
from voxpath.grid.selection import Cells, Selection, select
from voxpath.results import Line
from voxpath.scene.lines import line_of


class StoredField(SceneOnDisk):
    """A finished `.zarr` field, with the `cell_at` and `save` of a `Loaded`."""

    def __init__(self, path: FilePath) -> None:
        self._store = FieldStore(Path(path).absolute())
        with naming_file(str(path), DAMAGED):
            self._store.check_finished()
            self.has_costs = bool(self._store.record()["costs"])
        volume = formats.read_one(path)
        super().__init__(volume, volume.files, self._store.radius)

    def route(
        self, goal: Cells, *, limit: float | None = None, closest: bool = False
    ) -> Line | None:
        """Return the line from the nearest source. The options are those of `Grid.route`."""
        with naming_file(self.name):
            goals = select(goal, self.volume.shape, "goal")
            closest = checked_flag(closest, "closest")
            # A stored length is float32, which may have rounded it up past the limit.
            farthest = checks.checked_limit(limit) * (1 + 1e-7)
        end = self._closest_in_reach(goals, farthest) if closest else goals
        found = None if end is None else route(self._store.path, end)
        if found is None or (found.length > farthest and not closest):
            return None
        return line_of(found, self.frame, self.has_costs, goals)

    def _closest_in_reach(self, goal: Selection, limit: float) -> Cell | None:
        if not len(goals := goal.in_order()):
            return None
        for box, covered in self._boxes_around(goals.min(axis=0), goals.max(axis=0)):
            distances = self.volume.values[box]
            # With a fill value, only the parent moves tell which cells were reached.
            in_reach = is_reached(self._parent_moves(box)) & (distances < np.inf)
            in_reach &= distances <= np.float64(limit)
            if not in_reach.any():
                continue
            # Were the goals rock, clearance would be the distance to the nearest of them.
            gaps = Grid(~goal.within(box).as_mask(), spacing=self.frame.sides).clearance()
            if (least := gaps[in_reach].min()) <= covered:
                closest = np.argwhere(in_reach & (gaps == least))
                first_reached = closest[distances[tuple(closest.T)].argmin()]
                return tuple((first_reached + boxes.corner(box)).tolist())
        return None

    def open_in_box(self, box: Box) -> NDArray[np.bool_]:
        return np.asarray(self._parent_moves(box) != ROCK)

    def usable_in_box(self, box: Box) -> NDArray[np.bool_]:
        return is_usable_cell(self._parent_moves(box))

    def _parent_moves(self, box: Box) -> NDArray[np.uint8]:
        with naming_file(self.name, DAMAGED):
            return np.asarray(self._store.parent_moves()[box])
