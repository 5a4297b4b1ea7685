"""Which chunk to search next, until no border can improve."""

import heapq
import itertools
import logging
import math
from collections import Counter
from contextlib import suppress

from voxpath import _progress
from voxpath.chunked._batches import Batch, Due, Findings, LostBorderError, search_batch
from voxpath.chunked._cluster import Client, Running
from voxpath.chunked._flooding import ChunkedFlood
from voxpath.chunked._tiling import Chunk
from voxpath.grid.selection import Selection

log = logging.getLogger("voxpath.chunked")

# Dask takes about as long over a task as a search does, so a task has several where it can.
_MOST_DUE_IN_BATCH = 3
# Pore space needs fewer tasks for a chunk than this. Past it, passages wind in and out, and one
# worker follows them through all the chunks nearby, for a while.
_TASKS_BEFORE_WINDING, _WINDING_SECONDS = 8, 2.0
# Bounds on the chunks that a worker keeps in memory during one task.
_BATCH_BYTES, _MOST_CHUNKS_IN_BATCH = 64 << 20, 512


def settle(
    client: Client, flood: ChunkedFlood, sources: Selection, first: set[Chunk]
) -> set[Chunk]:
    """Search the `first` chunks, and all that they make due. Return the chunks that were reached.

    It goes on from the borders that a stopped run left. Each of their chunks is searched once
    more, so the answer never depends on which working files survived.
    """
    left = flood.scratch.intact_chunks_with(flood.name)
    with Running(client) as running:
        with suppress(LostBorderError):
            return _Settling(flood, sources, first, left).run(running)
        while running.tags:  # none may write after we have begun again
            with suppress(LostBorderError):
                running.next()
        return _Settling(flood, sources, first, set()).run(running)


class _Settling:
    """The state of one flood, which hands out batches and publishes what they find."""

    def __init__(
        self, flood: ChunkedFlood, sources: Selection, first: set[Chunk], left: set[Chunk]
    ) -> None:
        self._flood, self._sources, self._first = flood, sources, first
        self._reached, self._unchecked = set(left), set(left)
        self._due: Due = dict.fromkeys(first | left, 0.0)
        self._nearest = sorted((0.0, chunk) for chunk in self._due)  # a heap, with stale entries
        self._busy: set[Chunk] = set()  # in a batch that is on the cluster
        self._tasks: Counter[Chunk] = Counter()  # how many have searched each chunk
        self._batch_size = _chunks_that_fit(flood)
        # A repeat waits until the flood is a chunk farther on, and so serves several gains at once.
        self._wait = flood.scratch.tiling.side * min(flood.moves.spacing) / flood.unit

    def run(self, running: Running) -> set[Chunk]:
        searches, total = 0, math.prod(self._flood.scratch.tiling.counts)
        while self._due or running.tags:
            while len(running.tags) < running.threads and (batch := self._next(running.threads)):
                running.submit((search_batch, batch), batch)
            batch, findings = running.next()
            self._take(batch, findings)
            searches += findings.searches
            for _ in findings.drafts:
                _progress.report("Searching", len(self._tasks) - len(self._due) / 2, total)
        log.info("%d searches of %d chunks", searches, total)
        return self._reached

    def _next(self, threads: int) -> Batch | None:
        """Hand out the nearest chunks that are due, leaving enough for the other workers."""
        share = min(-(-len(self._due) // threads), _MOST_DUE_IN_BATCH, self._batch_size)
        chunks: set[Chunk] = set()
        seconds = 0.0
        while self._nearest and len(chunks) < share and not seconds:
            distance, chunk = heapq.heappop(self._nearest)
            if self._due.get(chunk) == distance and chunk not in self._busy:
                chunks.add(chunk)
                if self._tasks[chunk] >= _TASKS_BEFORE_WINDING:
                    chunks, seconds = self._with_free_neighbours(chunks), _WINDING_SECONDS
        if not chunks:
            return None
        self._busy |= chunks
        box, around = self._flood.scratch.tiling.box, self._flood.scratch.tiling.around
        return Batch(
            self._flood,
            chunks,
            due={chunk: self._due.pop(chunk) for chunk in chunks if chunk in self._due},
            sources={chunk: self._sources.within(box(chunk)) for chunk in chunks & self._first},
            reached=self._reached.intersection(itertools.chain(*map(around, chunks))),
            unchecked=chunks & self._unchecked,
            seconds=seconds,
        )

    def _with_free_neighbours(self, chunks: set[Chunk]) -> set[Chunk]:
        """Add the nearest chunks that no task has, breadth first, until a batch is full."""
        tiling, found, queue = self._flood.scratch.tiling, set(chunks), sorted(chunks)
        for chunk in queue:
            for other in tiling.around(chunk):
                if len(found) == self._batch_size:
                    return found
                if other not in found and other not in self._busy:
                    found.add(other)
                    queue.append(other)
        return found

    def _take(self, batch: Batch, findings: Findings) -> None:
        for chunk, draft in findings.drafts.items():
            if draft:
                self._flood.scratch.publish(draft, self._flood.name, chunk)
        self._tasks.update(findings.drafts.keys())
        self._reached.update(findings.drafts)
        self._unchecked.difference_update(findings.drafts)
        self._busy -= batch.chunks
        for chunk, distance in findings.due.items():
            turn = distance + self._wait * (chunk in self._tasks)
            self._due[chunk] = min(turn, self._due.get(chunk, math.inf))
        # Other tasks may have made the batch's chunks due while they were busy.
        for chunk in (batch.chunks | findings.due.keys()) & self._due.keys():
            heapq.heappush(self._nearest, (self._due[chunk], chunk))


def _chunks_that_fit(flood: ChunkedFlood) -> int:
    """A worker keeps a chunk's bits, any costs, and its border and two halos in float64."""
    tiling = flood.scratch.tiling
    chunk = (0,) * tiling.axes  # none is larger
    cells = math.prod(side + 2 for side in tiling.extent(chunk))
    border = sum(map(math.prod, tiling.face_shapes(chunk)))
    each = cells // 8 + 8 * cells * flood.has_costs + 3 * 8 * border
    return min(max(_BATCH_BYTES // each, 1), _MOST_CHUNKS_IN_BATCH)
