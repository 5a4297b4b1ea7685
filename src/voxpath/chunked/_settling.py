"""Which chunk to search next, until no border can improve."""

import heapq
import logging
import math

from voxpath import _progress
from voxpath._regions import Regions
from voxpath.chunked._cluster import Client, Running
from voxpath.chunked._search import Outcome, Search, update_border
from voxpath.chunked._tiling import Chunk

log = logging.getLogger("voxpath.chunked")


def mark_sources_due(search: Search, sources: Regions) -> None:
    for chunk in search.scratch.tiling.chunks_touching(sources):
        search.scratch.path("due", chunk).touch()


def settle(client: Client, search: Search, sources: Regions) -> int:
    """Search the chunks that are due, and all that they make due. Return the cells reached.

    A chunk's `due` file goes only after those of the neighbours that it improves are there, so
    wherever a run is killed, these files say what is left to do.
    """
    scratch, tiling = search.scratch, search.scratch.tiling
    due = dict.fromkeys(scratch.chunks_with("due"), 0.0)
    nearest = sorted((distance, chunk) for chunk, distance in due.items())
    outcomes: dict[Chunk, Outcome] = {}
    searches, total = 0, math.prod(tiling.counts)
    with Running(client) as running:
        while due or running.tags:
            while nearest and len(running.tags) < running.threads:
                distance, chunk = heapq.heappop(nearest)
                if due.get(chunk) == distance and chunk not in running.tags.values():
                    del due[chunk]
                    own = sources.touching(tiling.box(chunk))
                    running.submit((update_border, search, chunk, own), chunk)
            chunk, outcome = running.next()
            if chunk not in outcomes or outcome.border_digest != outcomes[chunk].border_digest:
                for neighbour, distance in outcome.improvable.items():
                    if distance < due.get(neighbour, math.inf):
                        scratch.path("due", neighbour).touch()
                        due[neighbour] = distance
                        heapq.heappush(nearest, (distance, neighbour))
            if chunk in due:  # it was made due again while it was being searched
                heapq.heappush(nearest, (due[chunk], chunk))
            else:
                scratch.path("due", chunk).unlink()
            outcomes[chunk] = outcome._replace(improvable={})
            searches += 1
            _progress.report("Searching", len(outcomes) - len(due) / 2, total)
    log.info("%d searches of %d chunks", searches, total)
    return sum(outcome.reached for outcome in outcomes.values())
