"""A stored field, which gives routes from its sources by reading only the chunks near them."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath import formats
from voxpath._limits import check_size
from voxpath.chunked._nearby import BYTES_A_CELL, SceneOnDisk
from voxpath.chunked._trace import route
from voxpath.formats.faults import DAMAGED, naming_file
from voxpath.formats.field_store import ROCK, FieldStore, is_reached, is_usable_cell
from voxpath.formats.volume import FilePath
from voxpath.grid import boxes, checks
from voxpath.grid.boxes import Box, Cell
from voxpath.grid.clearance import distances_to_centres
from voxpath.grid.moves import checked_flag
from voxpath.grid.selection import Cells, Selection, select
from voxpath.grid.snapping import nearest_cell
from voxpath.grid.wrapping import Unrolled
from voxpath.results import Line
from voxpath.scene.lines import gap_between, line_of


class StoredField(SceneOnDisk):
    """A finished `.zarr` field, with the `cell_at` and `save` of a `Loaded`."""

    def __init__(self, path: FilePath) -> None:
        self._store = FieldStore.at(Path(path).absolute())
        with naming_file(str(path), DAMAGED):
            self._store.check_finished()
            self.has_costs = bool(self._store.record()["costs"])
            metric = self._store.moves().metric
        volume = formats.read_one(path)
        super().__init__(volume, volume.files, metric, self._store.radius, self._store.wrap)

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
        line = line_of(found, self.frame, self.metric, self.has_costs)
        last = found.cells[0 if self._store.record().get("towards") else -1]
        return replace(line, gap=gap_between(last, goals, self.metric, self.wrap))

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
            is_goal, flat = goal.within(box).as_mask(), Unrolled(distances.shape, self.wrap)
            is_goal = flat.reading(is_goal.__getitem__)(boxes.whole(flat.shape))
            gaps = distances_to_centres(~is_goal, self.metric)
            gaps = gaps[boxes.box_at(flat.origin.tolist(), distances.shape)]
            if (least := gaps[in_reach].min()) <= covered:
                closest = np.argwhere(in_reach & (gaps == least))
                first_reached = closest[distances[tuple(closest.T)].argmin()]
                return tuple((first_reached + boxes.corner(box)).tolist())
        return None

    def _boxes_around(self, first: NDArray[Any], last: NDArray[Any]) -> Iterator[tuple[Box, float]]:
        """Yield a box around two cells, twice as wide each time, up to the whole volume.

        With it comes a length: the box holds every cell within that of the cells' own box.
        """
        shape, sides, covered = self.volume.shape, self.metric.heights, 0.0
        while covered < np.inf:
            margins = np.ceil(np.minimum(covered / sides, shape)).astype(int).tolist()
            margins = [shape[at] if at in self.wrap else by for at, by in enumerate(margins)]
            box = boxes.widened(boxes.spanning(first.tolist(), last.tolist()), margins, shape)
            check_size(boxes.extent(box), BYTES_A_CELL)
            covered = np.inf if box == boxes.whole(shape) else covered
            yield box, covered
            covered = max(2 * covered, sides.min())

    def nearest_usable(self, index: NDArray[np.float64], reach: float) -> Cell | None:
        """An older store keeps its own rule, by which an end may move through rock."""
        if not self._store.has_older_format:
            return super().nearest_usable(index, reach)
        shape, farthest = self.volume.shape, self._farthest(reach)
        return nearest_cell(self.usable_in_box, shape, self.metric, index, farthest)

    def open_in_box(self, box: Box) -> NDArray[np.bool_]:
        return np.asarray(self._parent_moves(box) != ROCK)

    def usable_in_box(self, box: Box) -> NDArray[np.bool_]:
        return is_usable_cell(self._parent_moves(box))

    def _parent_moves(self, box: Box) -> NDArray[np.uint8]:
        check_size(boxes.extent(box), BYTES_A_CELL)
        with naming_file(self.name, DAMAGED):
            return np.asarray(self._store.parent_moves()[box])
