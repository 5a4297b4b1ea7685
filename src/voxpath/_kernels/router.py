"""One thread's memory for route queries, kept from one query to the next."""

import math

import numpy as np

from voxpath import _progress
from voxpath._kernels import astar, brick_trails, buckets, queries, steps
from voxpath._kernels.floods import CountedFlood
from voxpath._kernels.jit import NEEDS_ROOM, Array
from voxpath._kernels.terrain import Terrain
from voxpath.results import Route

_NO_LABELS = np.empty(0, np.uint8)
# Up to this many cells, a search costs less than setting up a flood.
_LEAST_PATIENCE = 50_000


class Router:
    def __init__(self, terrain: Terrain) -> None:
        terrain.check_memory(for_field=False)
        self.terrain, self.labels = terrain, _NO_LABELS
        self.patience = max(terrain.lattice.size // 64, _LEAST_PATIENCE)
        self.work = self._new_work()
        self.run = self.work.run[0]

    def _new_work(self) -> astar.Work:
        terrain, size = self.terrain, self.terrain.lattice.size
        distances = np.empty(0 if terrain.counts_steps else size)
        unsettled, marks = terrain.lattice.bits.copy(), np.zeros(size, np.uint8)
        log = np.empty(size // 32, np.uint32)
        return astar.Work(*buckets.empty(queries.COUNTERS), unsettled, marks, distances, log)

    def route(self, starts: Array, goals: Array) -> Route | None:
        length = np.empty(1)
        route = self._answer(starts[None], goals[None], length, wants_route=True)
        if route is None and length[0] < math.inf:
            cells = np.empty((self.run["steps"] + 1, 3), np.int32)
            grid = (self.terrain.lattice, self.terrain.steps)
            steps.trace(*grid, self.work.marks, int(self.run["found"]), cells)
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
        terrain, route = self.terrain, None
        self._begin_at(0, starts, goals)
        while True:
            status = queries.answer(
                *(terrain.lattice, terrain.steps, terrain.guide, self.work, terrain.costs),
                *(self.labels, starts, goals, lengths, self.patience),
            )
            if status == queries.DONE:
                return route
            if status == NEEDS_ROOM:
                buckets.grow(self.work.queue)
            elif status == queries.NEEDS_LABELS:
                self._make_labels()
            elif status == queries.NEEDS_FLOOD:
                query = int(self.run["query"])
                del self.work  # the flood needs its memory; making it anew costs far less
                lengths[query], route = self._flood(starts[query], goals[query], wants_route)
                self.work, label = self._new_work(), self.run["label"]
                self.run = self.work.run[0]
                self.run["label"] = label
                self._begin_at(query + 1, starts, goals)
            _progress.report("Searching", self.run["logged"], terrain.open_cells)

    def _begin_at(self, query: int, starts: Array, goals: Array) -> None:
        self.run["query"], self.run["stage"] = query, queries.NEW
        buckets.make_room(self.work.queue, max(starts.shape[1], goals.shape[1]))

    def _make_labels(self) -> None:
        if not len(self.labels):
            self.labels = np.zeros(self.terrain.lattice.size, np.uint8)

    def _flood(self, starts: Array, goals: Array, wants_route: bool) -> tuple[float, Route | None]:
        terrain, flood = self.terrain, CountedFlood(self.terrain)
        goal = flood.run(starts, goals=goals)
        if goal is None:
            self._make_labels()
            label = self.run["label"] = int(self.run["label"]) % queries.LABELS + 1
            brick_trails.label(terrain.lattice, terrain.bricks, flood.state, self.labels, label)
            return math.inf, None
        route = flood.route_to(goal, flood.last_minute) if wants_route else None
        return flood.last_minute * terrain.moves.spacing[0], route
