"""A search can be watched and stopped, and nothing that it is given can crash the interpreter."""

import contextlib
import copy
import itertools
import math
import pickle
import pickletools
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from oracle import ALL_RULES

from voxpath import Grid, _core, _progress

PASSABLE = np.random.default_rng(5).random((6, 9, 14)) > 0.25
PASSABLE[0, 0, 0] = PASSABLE[5, 8, 13] = True
PASSABLE[3, :8] = False
ENDS = (0, 0, 0), (5, 8, 13)
ODD_VALUES = [
    *(None, -1, 0, 3, 2**32, 10**400, math.nan, math.inf, "26", b"", (), [[]], {}, object()),
    *((1, 1), (0, 0, 0), (-6, -9, 14), (9, 14, 6), (2**40,) * 3, (1e-320,) * 3, (1e308,) * 3),
    *(np.s_[:, :, :], np.s_[0, :: 10**30, -(10**30) :], np.s_[0, ::0, 0], (0, 0, 10**400)),
    *(np.zeros(95, np.uint8), np.ones(3, np.uint8), np.full(95, -1), np.zeros((0, 3))),
    *(np.full(PASSABLE.shape, value) for value in (0, -1.0, math.nan, 1e-320, 1e200, "a", True)),
]


@pytest.mark.parametrize("options", ALL_RULES)
def test_progress_rises_to_the_cells_that_were_reached(options, reports):
    reached = np.isfinite(Grid(PASSABLE, **options).field(ENDS[0]).distances).sum()
    tasks, done, totals = zip(*reports, strict=True)
    assert (set(tasks), set(totals)) == ({"Searching"}, {PASSABLE.sum()})
    assert list(done) == sorted(done)
    assert len(set(done)) > 9
    assert done[-1] == reached


@pytest.mark.parametrize("options", ALL_RULES)
@pytest.mark.parametrize("is_trapped", [False, True])
def test_a_search_can_be_stopped_anywhere_and_the_grid_stays_right(
    options, is_trapped, reports, tuning
):
    tuning.first_trial = tuning.least_last_budget = 0
    passable = PASSABLE.copy()
    passable[3] &= not is_trapped

    def answers(grid):
        route = grid.route(*ENDS)
        return route and route.cells.tolist(), grid.field(ENDS[0]).distances.tolist()

    def stop_at(count):
        counter = itertools.count()

        def listener(*_):
            if next(counter) == count:
                raise KeyboardInterrupt

        return listener

    expected = answers(Grid(passable, **options))
    for count in range(0, len(reports), len(reports) // 40):
        grid = Grid(passable, **options)
        token = _progress.listener.set(stop_at(count))
        with pytest.raises(KeyboardInterrupt):
            answers(grid)
        _progress.listener.reset(token)
        assert answers(grid) == expected


@pytest.mark.parametrize("odd", ODD_VALUES, ids=lambda odd: repr(odd)[:20])
def test_an_odd_argument_is_an_answer_or_a_value_error(odd):
    grid = Grid(PASSABLE, neighbours=18)
    calls = [
        *(
            lambda name=name: Grid(**{"passable": PASSABLE, name: odd}).distance(*ENDS)
            for name in ("passable", "neighbours", "cut_corners", "spacing", "cost")
        ),
        lambda: grid.distance(odd, ENDS[1]),
        lambda: grid.distances(odd, odd).sum(),
        lambda: grid.distances([ENDS[0]], [ENDS[1]], odd).sum(),
        lambda: grid.field(odd).distances.min(),
        lambda: grid.field(ENDS[0], odd).distances.min(),
        lambda: grid.field(ENDS[0]).route_to(odd).length,
        lambda: grid.tortuosity(odd).mean,
    ]
    for call in calls:
        with contextlib.suppress(ValueError):
            assert call() >= 0


def test_a_grid_pickles_as_plain_arrays_with_a_version():
    grid = Grid(PASSABLE, cost=PASSABLE + 1)
    results = [grid, grid.route(*ENDS), grid.tortuosity(1)]
    operations = pickletools.genops(pickle.dumps(results, protocol=2))
    classes = {argument for operation, argument, _ in operations if operation.name == "GLOBAL"}
    ours = {name for name in classes if name.startswith("voxpath")}
    assert ours == {"voxpath Grid", "voxpath Route", "voxpath Tortuosity"}
    with pytest.raises(ValueError, match="version 4"):
        Grid.__new__(Grid).__setstate__(grid.__getstate__() | {"version": 4})


def restored(state):
    """Return the distance through a grid in this state, or None if the state is refused."""
    grid = Grid.__new__(Grid)
    try:
        grid.__setstate__(state)
    except ValueError:
        return None
    return grid.field(grid.passable).distances.min() + grid.distance(np.s_[0, :, :], grid.passable)


@pytest.mark.parametrize("odd", ODD_VALUES, ids=lambda odd: repr(odd)[:20])
def test_a_damaged_pickle_is_refused_or_is_a_sound_grid(odd):
    state = Grid(PASSABLE, cost=PASSABLE + 1).__getstate__()
    states = [odd, (odd,), *(state | {name: odd} for name in state)]

    class OldGrid:
        def __setstate__(self, old_state):
            (self.terrain,) = old_state

    class Unpickler(pickle.Unpickler):
        def find_class(self, module, name):
            return OldGrid if name == "Grid" else super().find_class(module, name)

    with (Path(__file__).parents[1] / "released/a5ef8de/grid-costs32.pickle").open("rb") as file:
        terrain = Unpickler(file).load().terrain
    changes = [
        {"lattice": terrain.lattice._replace(**{name: odd})} for name in terrain.lattice._fields
    ]
    for change in [*changes, {"costs": odd}, {"moves": odd}]:
        states.append((copy.copy(terrain),))
        vars(states[-1][0]).update(change)
    assert {restored(each) for each in states} <= {None, 0, math.inf}
    assert restored((terrain,)) == restored(state) == 0


def test_the_core_itself_refuses_what_would_overrun_an_array():
    lattice, block = _core.Lattice((2, 3, 4)), np.ones((2, 3, 4), np.uint8)
    lattice.set_open((0, 0, 0), block)
    metric = _core.Metric((1, 1, 1), (0, 0, 0))
    terrain = _core.Terrain(lattice, 6, False, metric, False, False)
    nodes = lattice.nodes_in((0, 0, 0), block, False)

    def flood(sources, initial_distances=(), unit=1.0):
        job = (np.uint32(sources), np.float64(initial_distances), unit, math.inf, False)
        return _core.flood(terrain, *job, precision=_core.Precision.FLOAT32, report=print)

    assert_array_equal(flood(nodes)[0], block * 0)
    for call in (
        lambda: _core.Lattice((0, 1, 1)),
        lambda: _core.Lattice((2**40, 2**40, 1)),
        lambda: _core.Metric((1, math.nan, 1), (0, 0, 0)),
        lambda: metric.clearance(block[:0], [(True, True)] * 3, True),
        lambda: _core.Terrain(lattice, 6, False, metric, True, False),
        lambda: terrain.sees(np.array([[0, 0, 0]]), np.array([[0, 0, 4]]), block[0, 0, :1], print),
        lambda: terrain.sees(np.array([[0, 0, 0]]), np.array([[0, 0, 1]]), block[0, 0], print),
        lambda: flood(nodes)[1].get_parents((1, 0, 0), np.empty((2, 3, 4, 3), np.int32)),
        lambda: _core.escape_minutes((1, 1, 3), "SE"),
        lambda: lattice.set_open((0, 0, 1), block),
        lambda: lattice.get_open((-1, 0, 0), block),
        lambda: lattice.cells_of(np.uint32([0])),
        lambda: terrain.set_costs((2**62, 0, 0), block.astype(float)),
        lambda: _core.Router().route(terrain, nodes, np.uint32([2**32 - 1]), 1, print),
        lambda: _core.Router().closest_route(terrain, nodes, np.uint32([2**32 - 1]), 1, print),
        lambda: _core.joins(terrain, nodes, np.uint32([2**32 - 1]), print),
        lambda: _core.Terrain(terrain, _core.Lattice((2, 3, 3))),
        lambda: lattice.edit(np.uint32([0]), np.uint8([1])),
        lambda: lattice.edit(nodes, np.uint8([1])),
        lambda: terrain.edit(nodes, block.ravel(), nodes, np.ones(24)),
        lambda: terrain.costs_at(np.uint32([10**6])),
        lambda: flood(nodes)[1].cells_before(np.array([[2, 0, 0]])),
        lambda: flood(nodes)[1].nearest_sources(np.uint32([10**6]), print),
        lambda: flood([10**6]),
        lambda: flood(nodes, [1]),
        lambda: flood(nodes[:1], [-1]),
        lambda: flood(nodes[:1], [1e300]),
        lambda: flood(nodes, unit=0),
        lambda: flood(nodes)[1].get_parent_moves((1, 0, 0), block),
    ):
        with pytest.raises(ValueError):
            call()
