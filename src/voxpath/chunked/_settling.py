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


def mark_sources_due(flood: ChunkedFlood, sources: Selection) -> None:
    for chunk in flood.scratch.tiling.chunks_touching(sources):
        flood.scratch.path(f"{flood.name}-due", chunk).touch()


def settle(client: Client, flood: ChunkedFlood, sources: Selection) -> None:
    """Search the chunks that are due, and all that they make due.

    A chunk's `due` file goes only after those of the neighbours that it improves are there, so
    wherever a run is killed, these files say what is left to do.
    """
    scratch, tiling, due_kind = flood.scratch, flood.scratch.tiling, f"{flood.name}-due"
    due = dict.fromkeys(scratch.chunks_with(due_kind), 0.0)
    nearest = sorted((distance, chunk) for chunk, distance in due.items())
    borders: dict[Chunk, bytes] = {}
    searches, total = 0, math.prod(tiling.counts)
    with Running(client) as running:
        while due or running.tags:
            while nearest and len(running.tags) < running.threads:
                distance, chunk = heapq.heappop(nearest)
                if due.get(chunk) == distance and chunk not in running.tags.values():
                    del due[chunk]
                    own = sources.within(tiling.box(chunk))
                    running.submit((update_border, flood, chunk, own), chunk)
            chunk, outcome = running.next()
            if outcome.border_digest != borders.get(chunk):
                for neighbour, distance in outcome.improvable.items():
                    if distance < due.get(neighbour, math.inf):
                        scratch.path(due_kind, neighbour).touch()
                        due[neighbour] = distance
                        heapq.heappush(nearest, (distance, neighbour))
            if chunk in due:  # it was made due again while it was being searched
                heapq.heappush(nearest, (due[chunk], chunk))
            else:
                scratch.path(due_kind, chunk).unlink()
            borders[chunk] = outcome.border_digest
            searches += 1
            _progress.report("Searching", len(borders) - len(due) / 2, total)
    log.info("%d searches of %d chunks", searches, total)
