"""Which chunk to search next, until no border can improve."""

import heapq
import logging
import math

from voxpath import _progress
from voxpath.chunked._cluster import Client, Running
from voxpath.chunked._flooding import ChunkedFlood, update_border
from voxpath.chunked._tiling import Chunk
from voxpath.grid.selection import Selection

log = logging.getLogger("voxpath.chunked")


def mark_due(flood: ChunkedFlood, chunk: Chunk) -> None:
    """Format 1 has these files, and the first release resumes from them alone."""
    flood.scratch.path(f"{flood.name}-due", chunk).touch()


def settle(
    client: Client, flood: ChunkedFlood, sources: Selection, first: set[Chunk]
) -> set[Chunk]:
    """Search the `first` chunks, and all that they make due. Return the chunks that were reached.

    The borders that a stopped run left are a head start. Each of their chunks is searched once
    more, so the answer never depends on which working files survived.
    """
    left = flood.scratch.whole_chunks_with(flood.name)
    while (reached := _search_until_settled(client, flood, sources, first, left)) is None:
        left = set()  # a border is lost, so begin again
    return reached


def _search_until_settled(
    client: Client, flood: ChunkedFlood, sources: Selection, first: set[Chunk], left: set[Chunk]
) -> set[Chunk] | None:
    tiling, reached = flood.scratch.tiling, set(left)
    due = dict.fromkeys(first | left, 0.0)
    nearest = sorted((distance, chunk) for chunk, distance in due.items())
    digests: dict[Chunk, bytes] = {}
    searches, total = 0, math.prod(tiling.counts)
    with Running(client) as running:
        while due or running.tags:
            while nearest and len(running.tags) < running.threads:
                distance, chunk = heapq.heappop(nearest)
                if due.get(chunk) == distance and chunk not in running.tags.values():
                    del due[chunk]
                    task = flood.task_for(chunk, sources, reached)
                    running.submit((update_border, task, chunk in left), chunk)
            chunk, outcome = running.next()
            if outcome is None:
                while running.tags:  # none may write after we have begun again
                    running.next()
                return None
            reached.add(chunk)
            if outcome.border_digest != digests.get(chunk):
                for neighbour, distance in outcome.improvable.items():
                    if distance < due.get(neighbour, math.inf):
                        mark_due(flood, neighbour)
                        due[neighbour] = distance
                        heapq.heappush(nearest, (distance, neighbour))
            if chunk in due:  # it was made due again while it was being searched
                heapq.heappush(nearest, (due[chunk], chunk))
            digests[chunk] = outcome.border_digest
            searches += 1
            _progress.report("Searching", len(digests) - len(due) / 2, total)
    log.info("%d searches of %d chunks", searches, total)
    return reached
