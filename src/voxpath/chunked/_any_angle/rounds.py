"""Which chunks to search in each round of an any-angle flood, until none can improve.

A round depends only on the rounds before it, and its searches only on their files. So the result is
the same on any number of workers, and whether a stopped run goes on or begins again.
"""

import logging
import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from voxpath import _progress
from voxpath.chunked._any_angle.records import Records, Versions
from voxpath.chunked._any_angle.search import Outcome, search_chunk
from voxpath.chunked._batches import Due
from voxpath.chunked._cluster import Client, Running
from voxpath.chunked._flooding import ChunkedFlood
from voxpath.chunked._tiling import Chunk, around
from voxpath.formats.faults import Fault
from voxpath.grid.selection import Selection

log = logging.getLogger("voxpath.chunked")


def settle_in_rounds(
    client: Client, flood: ChunkedFlood, sources: Selection, first: set[Chunk]
) -> Records:
    """Search the `first` chunks, and all that they make due. Go on from any stopped run."""
    rounds, tiling = _Rounds(flood, first), flood.scratch.tiling
    searches, total = 0, math.prod(tiling.counts)
    with Running(client) as running:
        while rounds.due:
            waiting, outcomes = rounds.next_chunks()[::-1], {}
            while waiting or running.tags:
                while waiting and len(running.tags) < 2 * running.threads:
                    chunk = waiting.pop()
                    own = sources.within(tiling.box(chunk)) if chunk in first else None
                    known = rounds.records.near(set(around(chunk)))
                    running.submit((search_chunk, known, chunk, own, rounds.number), chunk)
                chunk, outcomes[chunk] = running.next()
                _progress.report("Searching", len(rounds.versions) - len(rounds.due) / 2, total)
            rounds.take(outcomes)
            searches += len(outcomes)
    log.info("%d searches of %d chunks, in %d rounds", searches, total, rounds.number)
    return rounds.records


class _Rounds:
    """The state of one flood between two rounds, which is saved after each."""

    def __init__(self, flood: ChunkedFlood, first: set[Chunk]) -> None:
        self._scratch, self._kind = flood.scratch, f"{flood.name}-rounds"
        self.versions: Versions = {}
        self.records = Records(flood, self.versions)
        self.due: Due = dict.fromkeys(first, 0.0)
        self.number, self._width = 0, 0.0
        with suppress(FileNotFoundError, Fault):  # then we begin again
            self._resume()

    def next_chunks(self) -> list[Chunk]:
        """Return the nearest that are due. One beside a nearer one waits for its findings."""
        last, chosen = min(self.due.values()) + self._width, dict[Chunk, None]()
        for _, chunk in sorted((turn, at) for at, turn in self.due.items() if turn <= last):
            if not any(other in chosen for other in _beside(chunk)):
                chosen[chunk] = None
        return list(chosen)

    def take(self, outcomes: dict[Chunk, Outcome]) -> None:
        replaced = {}
        for chunk, outcome in outcomes.items():
            del self.due[chunk]
            if outcome.has_changed:
                if chunk in self.versions:
                    replaced[chunk] = self.versions[chunk]
                self.versions[chunk] = self.number
        for outcome in outcomes.values():
            for chunk, distance in outcome.due.items():
                # A repeat waits until the flood is a chunk farther on, and so serves several gains.
                turn = distance + outcome.width * (chunk in self.versions)
                self.due[chunk] = min(turn, self.due.get(chunk, math.inf))
        self._width = max(outcome.width for outcome in outcomes.values())
        self.number += 1
        self._save()
        for chunk, version in replaced.items():
            for kind in self.records.kinds(version):
                with suppress(PermissionError):  # on Windows a worker may still have it mapped
                    self._scratch.path(kind, chunk).unlink(missing_ok=True)

    def _save(self) -> None:
        """The file has a row of each chunk's indices, version and turn, after one for the round."""
        rows = [(*[0] * self._scratch.tiling.axes, self.number, self._width)]
        for chunk in self.versions.keys() | self.due.keys():
            rows.append((*chunk, self.versions.get(chunk, -1), self.due.get(chunk, -1)))
        self._scratch.save(self._kind, (), np.array(rows, float))

    def _resume(self) -> None:
        (*_, number, width), *rows = self._scratch.load(self._kind, ()).tolist()
        versions = {tuple(map(int, row[:-2])): int(row[-2]) for row in rows if row[-2] >= 0}
        for chunk in versions:
            Records(self.records.flood, versions).load(chunk)  # none may be lost or cut short
        self.versions.update(versions)
        self.due = {tuple(map(int, row[:-2])): row[-1] for row in rows if row[-1] >= 0}
        self.number, self._width = int(number), width


def _beside(chunk: Chunk) -> Iterator[Chunk]:
    """Yield the chunks that share a face with this one."""
    for axis, at in enumerate(chunk):
        yield from ((*chunk[:axis], other, *chunk[axis + 1 :]) for other in (at - 1, at + 1))
