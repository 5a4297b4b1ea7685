"""Runs `astar` on query after query, without clearing the grid or returning to Python.

A search out of a pocket is far cheaper than one into it, so both ends get a short trial. The end
whose lower bound rose higher goes on; if that takes long, both are tried again for longer.

A search that finds nothing has flooded whole parts of the grid, and gives them a new label.
Cells whose labels differ are not joined. Labels are reused, which costs only another flood.
"""

import numpy as np

from voxpath._kernels import astar, buckets
from voxpath._kernels.astar import Guide, Work
from voxpath._kernels.jit import EXHAUSTED, FOUND, PAUSED, Array, Record, helper, kernel, u, whole
from voxpath._kernels.lattice import Lattice
from voxpath._kernels.steps import MOVE, Steps, measure

DONE, NEEDS_LABELS, NEEDS_FLOOD = range(4, 7)
LABELS = 63
COUNTERS = np.dtype(
    astar.COUNTERS
    + [
        (name, "i8")
        for name in (
            "query",
            "stage",
            "searching",
            "backward",
            "trial",  # cells that each end may settle on trial
            "allowance",  # cells that the present search may still settle
            "rival_key",
            "steps",
            "label",
        )
    ]
)
NEW, FIRST_TRIAL, SECOND_TRIAL, LEADER = range(4)
_FIRST_TRIAL, _LEAD, _GROWTH = 100, 32, 16
_FOR_EVER = 1 << 62


@kernel
def undo(lattice: Lattice, work: Work, labels: Array) -> None:
    """Forget the last search, first labelling what it reached if `labels` has entries."""
    run, marks = work.run[0], work.marks
    if run.logged > len(work.log):
        for cell in range(len(labels)):
            labels[cell] = run.label if marks[cell] & MOVE else labels[cell]
        for cell in range(len(marks)):
            marks[cell] = 0
        for byte in range(len(lattice.bits)):
            work.unsettled[byte] = lattice.bits[byte]
    else:
        for entry in range(run.logged):
            cell = work.log[entry]
            if len(labels) and marks[cell] & MOVE:
                labels[cell] = run.label
            marks[cell] = 0
            work.unsettled[u(cell >> 3)] = lattice.bits[u(cell >> 3)]
    run.logged = run.searching = 0
    buckets.clear(work.queue, run)


@helper
def _label_set(labels: Array, cells: Array) -> int:
    found = 0
    for cell in cells:
        found |= 1 << (whole(labels[cell]) if len(labels) else 0)
    return found


@helper
def _plan_next(run: Record, patience: int) -> bool:
    """Choose the next search, when one has used its allowance. Return whether it is a new one."""
    if run.stage == SECOND_TRIAL:
        run.stage = LEADER
        run.allowance = run.trial * _LEAD if run.trial * _LEAD < patience else _FOR_EVER
        if run.key >= run.rival_key:
            return False
    elif run.stage == FIRST_TRIAL:
        run.stage, run.allowance, run.rival_key = SECOND_TRIAL, run.trial, run.key
    else:
        run.trial *= _GROWTH
        run.stage, run.allowance = FIRST_TRIAL, run.trial
    run.backward ^= 1
    return True


@kernel
def answer(
    lattice: Lattice,
    steps: Steps,
    guide: Guide,
    work: Work,
    costs: Array | None,
    labels: Array,
    starts: Array,
    goals: Array,
    lengths: Array,
    patience: int,
) -> int:
    """Fill in `lengths`, from query `run.query` on. A query is a row of `starts` and of `goals`.

    Where steps are counted, a query that needs more than `patience` cells is handed back: a
    flood is quicker. The marks of the last search stay, so that its route can be traced.
    """
    run, fuel = work.run[0], 1 << 20
    while run.query < len(lengths):
        if fuel <= 0:
            return PAUSED
        sources, targets = starts[run.query], goals[run.query]
        if run.stage == NEW:
            if _label_set(labels, sources) & _label_set(labels, targets) == 0:
                lengths[run.query] = np.inf
                run.query += 1
                continue
            run.stage, run.backward, run.searching = FIRST_TRIAL, 0, 0
            run.trial = run.allowance = _FIRST_TRIAL + len(sources) + len(targets)
        if not run.searching:
            if run.backward:
                sources, targets = targets, sources
            undo(lattice, work, labels[:0])
            astar.begin(lattice, guide, work, sources, targets)
            run.searching = 1

        run.fuel = given = min(fuel, run.allowance)
        status = astar.search(lattice, steps, guide, work, costs)
        fuel -= given - run.fuel + 1
        run.allowance -= given - run.fuel
        if status == FOUND:
            run.steps, lengths[run.query] = measure(steps, costs, work.marks, run.found)
        elif status == EXHAUSTED:
            if not len(labels):
                return NEEDS_LABELS
            run.label = run.label % LABELS + 1
            undo(lattice, work, labels)
            lengths[run.query] = np.inf
        elif status == PAUSED:
            if run.allowance <= 0:
                run.searching = not _plan_next(run, patience)
                if run.allowance == _FOR_EVER and not len(work.distances):
                    return NEEDS_FLOOD
            continue
        else:
            return status
        run.query, run.stage = run.query + 1, NEW
    return DONE
