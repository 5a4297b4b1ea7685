"""One thread's memory for route queries, kept from one query to the next."""

import math

import numpy as np

from voxpath import _progress
from voxpath._kernels import best_first, bricks, buckets, queries
from voxpath._kernels.floods import CountedFlood
from voxpath._kernels.jit import Array
from voxpath._kernels.terrain import Terrain
from voxpath.results import Route

_NO_LABELS = np.empty(0, np.uint8)
# Up to this many cells, a search costs less than setting up a flood.
_LEAST_PATIENCE = 50_000


class Router:
    def __init__(self, terrain: Terrain) -> None:
        terrain.check_memory(for_field=False)
        self.terrain, size = terrain, terrain.lattice.size
        distances = np.empty(0 if terrain.counts_steps else size)
        self.work = best_first.new_work(terrain.lattice, distances, size // 32, queries.COUNTERS)
        self.run = self.work.run[0]
        self.labels = _NO_LABELS
        self.patience = max(size // 64, _LEAST_PATIENCE)

    def route(self, starts: Array, goals: Array) -> Route | None:
        length = np.empty(1)
        route = self._answer(starts[None], goals[None], length, wants_route=True)
        if route is None and length[0] < math.inf:
            cells = np.empty((self.run["steps"] + 1, 3), np.int32)
            grid = (self.terrain.lattice, self.terrain.route_rules)
            best_first.trace(*grid, self.work.marks, int(self.run["found"]), cells)
            route = Route(cells[::-1].copy() if self.run["backward"] else cells, float(length[0]))
        self._undo()
        return route

    def measure(self, starts: Array, goals: Array, lengths: Array) -> None:
        """Write the distance from each row of `starts` to the same row of `goals`."""
        self._answer(starts, goals, lengths, wants_route=False)
        self._undo()

    def _undo(self) -> None:
        queries.undo(self.terrain.lattice, self.work, _NO_LABELS)

    def _answer(
        self, starts: Array, goals: Array, lengths: Array, wants_route: bool
    ) -> Route | None:
        """Serve the kernel until it is done. Return the route, if a flood found it."""
        terrain, work, run, route = self.terrain, self.work, self.run, None
        run["query"], run["stage"] = 0, queries.NEW
        buckets.make_room(work.queue, max(starts.shape[1], goals.shape[1]))
        while True:
            job = (self.labels, starts, goals, lengths, self.patience)
            status = queries.answer(terrain.lattice, terrain.route_rules, work, *job)
            if status == queries.DONE:
                return route
            if status == best_first.NEEDS_ROOM:
                buckets.make_room(work.queue, len(work.queue.cells) * 5 // 4)
            elif status == queries.NEEDS_LABELS:
                self._make_labels()
            elif status == queries.NEEDS_FLOOD:
                query = run["query"]
                lengths[query], route = self._flood(starts[query], goals[query], wants_route)
                run["query"], run["stage"] = query + 1, queries.NEW
            _progress.report("Searching", run["logged"], terrain.open_cells)

    def _make_labels(self) -> None:
        if not len(self.labels):
            self.labels = np.zeros(self.terrain.lattice.size, np.uint8)

    def _flood(self, starts: Array, goals: Array, wants_route: bool) -> tuple[float, Route | None]:
        terrain, flood = self.terrain, CountedFlood(self.terrain)
        goal = flood.run(starts, goals=goals)
        if goal is None:
            self._make_labels()
            label = self.run["label"] = int(self.run["label"]) % queries.LABELS + 1
            bricks.label(terrain.lattice, terrain.bricks, flood.state, self.labels, label)
            return math.inf, None
        route = flood.route_to(goal, flood.last_minute) if wants_route else None
        return flood.last_minute * terrain.moves.spacing[0], route
