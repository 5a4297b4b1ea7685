"""Clearance, a radius and the bottleneck, against brute force."""

import itertools
import math
import pickle
import signal

import numpy as np
import pytest
import solid_oracle
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import voxpath
from voxpath import Grid
from voxpath.grid import _layers, radius, reach
from voxpath.grid.clearance import clearance_at, clearance_of, distances_to_centres
from voxpath.grid.metric import Metric


def random_map(seed, longest=(30, 13), rock=(0, 0.01, 0.05, 0.3, 0.8)):
    """Return a generator, 2D or 3D open cells, and an uneven spacing with or without shear."""
    rng, axes = np.random.default_rng(seed), 2 + seed % 2
    is_open = rng.random(rng.integers(1, longest[axes - 2] + 1, axes)) >= rng.choice(rock)
    cosines = rng.uniform(-0.9, 0.9, 1) if axes == 2 else rng.uniform(-0.48, 0.48, 3)
    shear = tuple(cosines) if seed % 4 > 1 else None
    return rng, is_open, {"spacing": tuple(rng.uniform(0.5, 2, axes)), "shear": shear}


def some_faces(rng, shape):
    faces = itertools.product(np.flatnonzero(np.array(shape) > 1).tolist(), (0, -1))
    return frozenset(face for face in faces if rng.random() < 0.4)


@pytest.mark.parametrize("seed", range(40))
def test_clearance_reaches_to_boxes_and_walls(seed):
    rng, is_open, sides = random_map(seed)
    grid, faces = Grid(is_open, **sides), some_faces(rng, is_open.shape)
    assert grid.clearance().dtype == np.float32
    assert_allclose(grid.clearance(), solid_oracle.clearance(is_open, **sides), rtol=2e-7)
    expected = solid_oracle.clearance(is_open, **sides, open_faces=faces)
    assert_allclose(clearance_of(is_open, Metric(**sides), faces), expected, rtol=2e-7)


@pytest.mark.parametrize("seed", range(16))
def test_distances_to_centres(seed):
    _, is_open, sides = random_map(seed, rock=(0.05, 0.5))
    offsets = np.argwhere(is_open)[:, None] - np.argwhere(~is_open)
    gaps = np.linalg.norm(offsets @ solid_oracle.axes_of(**sides), axis=-1)
    expected = gaps.min(axis=1, initial=np.inf)
    assert_allclose(distances_to_centres(is_open, Metric(**sides))[is_open], expected, rtol=2e-7)
    kept = radius.usable_by_centres(is_open, Metric(**sides), 1.7)
    assert_array_equal(kept[is_open], expected > 1.7)


@pytest.mark.parametrize("shape", [(9000, 40), (40, 9000), (2, 6000, 3)], ids=str)
def test_clearance_does_not_drift_along_a_long_axis(shape):
    is_open, spacing = np.ones(shape, bool), (0.3, 0.7, 1.1)[: len(shape)]
    is_open[(1,) * len(shape)] = False
    faces = frozenset(itertools.product(range(len(shape)), (0, -1)))
    gaps = (np.abs(np.indices(shape).T - 1) - 0.5).clip(0) * spacing
    found = clearance_of(is_open, Metric(spacing), faces)
    assert_allclose(found, np.linalg.norm(gaps, axis=-1).T, rtol=2e-7)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs an interval timer")
@pytest.mark.parametrize("shear", [None, (0.2, 0, 0)])
def test_clearance_handles_signals_as_it_goes(shear, tuning):
    is_open, handled = np.ones((150,) * 3, np.uint8), []
    is_open[9, 9, 9], tuning.seconds_between_reports = 0, 0
    metric = Metric((1, 1, 1), shear).in_core()
    before = signal.signal(signal.SIGPROF, lambda *_: handled.append(1))
    signal.setitimer(signal.ITIMER_PROF, 0.001, 0.001)
    metric.clearance(is_open, [(True, True)] * 3, True)
    signal.setitimer(signal.ITIMER_PROF, 0)
    signal.signal(signal.SIGPROF, before)
    assert len(handled) > 2  # signals that wait for the call's end count as one


def test_an_axis_of_one_cell_has_walls_only_in_a_tile():
    is_open, metric = np.ones((1, 5), bool), Metric((1, 1))
    assert clearance_of(is_open, metric).tolist() == [[0.5, 1.5, 2.5, 1.5, 0.5]]
    assert clearance_of(is_open, metric, frozenset({(0, 0)})).max() == 0.5
    assert Grid(np.ones((1, 1), bool)).clearance() == np.inf


@pytest.mark.parametrize("seed", range(8))
def test_the_clearance_of_a_cells_per_pass(seed):
    rng, _, sides = random_map(seed)
    shape = (500, 400) if seed % 2 == 0 else (70, 60, 50)
    is_open, faces = rng.random(shape) >= (0, 1e-4, 0.01)[seed % 3], some_faces(rng, shape)
    cells = rng.integers(shape, size=(3, len(shape)))
    expected = clearance_of(is_open, Metric(**sides), faces)[tuple(cells.T)]
    assert_allclose(clearance_at(Grid(is_open, **sides), cells, faces), expected, rtol=3e-7)


@pytest.mark.parametrize("cells_per_pass", [0, math.inf], ids=["eroded", "transformed"])
@pytest.mark.parametrize("seed", range(24))
def test_a_cell_is_usable_if_its_clearance_is_enough(seed, cells_per_pass, monkeypatch):
    monkeypatch.setattr(radius, "_CELLS_PER_PASS", cells_per_pass)
    monkeypatch.setattr(_layers, "_ERODED_TILE", (1, 1, 1))
    rng, is_open, sides = random_map(seed, rock=(0, 0.01, 0.05))
    faces = some_faces(rng, is_open.shape)
    room = solid_oracle.clearance(is_open, **sides, open_faces=faces)
    for size in [0.3, 0.8, *rng.choice(room[(room > 0) & (room < 9)], 3)]:
        engine = Grid(is_open, **sides, radius=size)._engine.opened(faces)
        assert_array_equal(engine.layers.usable_cells(), room >= size * (1 - 1e-9))


@pytest.mark.parametrize("seed", range(48))
def test_a_swept_ball_overlaps_nothing(seed):
    rng, _, sides = random_map(seed)
    shape = (24, 28) if seed % 2 == 0 else (9, 10, 11)
    is_open, size = rng.random(shape) > 0.025, rng.uniform(0.1, 1.2)
    rules = (4, 8, "any", "any") if len(shape) == 2 else (6, 18, 26, "any")
    cost = rng.uniform(1, 1.2, shape) if seed % 5 == 0 else None
    options = {"neighbours": rules[seed // 4 % 4], "cut_corners": seed // 16 != 1, "cost": cost}
    grid, gaps = Grid(is_open, **sides, **options, radius=size), []
    for _ in range(2):
        start, *goals = rng.choice(np.argwhere(reach.usable_cells(grid)), 3)
        for route in filter(
            None, [grid.route(start, goals[0]), grid.field(start).route_to(goals[1])]
        ):
            gaps.append(solid_oracle.least_gap(route.cells, grid.passable, **sides))
        grid.edit(rng.integers(shape, size=(4, len(shape))), passable=False)
        grid.edit(rng.choice(np.argwhere(~grid.passable), 4), passable=True)
    assert min(gaps) >= size * (1 - 1e-6)


@pytest.mark.parametrize("seed", range(8))
def test_every_leg_of_a_field_has_wide_sight(seed):
    rng, _, sides = random_map(seed)
    shape, most = ((45, 50), 8) if seed % 2 == 0 else ((22, 9, 20), 26)
    is_open = rng.random(shape) > 0.015
    grid = Grid(is_open, **sides, neighbours="any", cut_corners=True, radius=radius.ALREADY_ERODED)
    cells = np.argwhere(is_open)
    field = grid.field(cells[0])
    assert grid.sees(cells, field.next_cells(cells)).all()
    by_steps = Grid(is_open, **sides, neighbours=most).field(cells[0]).distances
    assert (field.distances <= by_steps * (1 + 1e-6)).all()
    firsts, lasts = rng.choice(cells, (2, 150))
    expected = [
        solid_oracle.sees_widely(is_open, *pair) for pair in zip(firsts, lasts, strict=True)
    ]
    assert grid.sees(firsts, lasts).tolist() == expected


@pytest.mark.parametrize("seed", range(16))
def test_the_bottleneck_is_the_largest_radius_with_a_route(seed):
    rng, is_open, sides = random_map(seed, rock=(0.02, 0.1, 0.3))
    is_open = np.pad(is_open, 1, constant_values=True)
    rules = {**sides, "neighbours": "any", "cut_corners": True}
    for ends, faces in [((0, -1), [(0, 0), (0, -1)]), (rng.choice(np.argwhere(is_open), 2), [])]:
        room, expected = solid_oracle.clearance(is_open, **sides, open_faces=faces), 0
        for level in np.unique(room[room > 0]):
            labels, _ = ndimage.label(room >= level)
            if np.intersect1d(*(labels[end if faces else tuple(end)] for end in ends)).any():
                expected = level
        widest = Grid(is_open, **rules, radius=3).bottleneck(*ends)
        assert widest == pytest.approx(expected, rel=1e-6)
        assert not widest or Grid(is_open, **rules, radius=widest).route(*ends)


@pytest.mark.parametrize("side", [1, 0.05, 0.3, 7e-7])
def test_a_corridor_three_cells_wide(side):
    is_open, ends = np.pad(np.ones((3, 9), bool), 1), [(2, 3), (2, 7)]
    grid = Grid(is_open, spacing=side)
    assert [grid.clearance()[2, 5], grid.bottleneck(*ends)] == pytest.approx([1.5 * side] * 2)
    assert Grid(is_open, spacing=side, radius=float(f"{1.5 * side:g}")).route(*ends).steps == 4
    with pytest.raises(ValueError, match=r"start \(2, 3\) is too near rock"):
        Grid(is_open, spacing=side, radius=1.51 * side).route(*ends)


def test_the_edge_is_a_wall():
    is_open, ends = np.ones((40, 40), bool), [(8, 8), (30, 8)]
    is_open[20, :36] = False
    assert Grid(is_open, radius=3.5).route(*ends) is None
    assert Grid(is_open, radius=1.5).route(*ends) is not None


def test_a_face_that_is_named_whole_is_no_wall():
    is_open, first = np.ones((9, 5), bool), np.indices((9, 5))[0] == 0
    scan = voxpath.load(is_open, radius=2.5)
    grid = scan.grid
    for start in (np.s_[0, :], first, [np.s_[0, :2], np.s_[0, 2:]]):
        assert grid.distance(start, -1) == grid.route(start, -1).length == 8
    assert grid.route(np.s_[0, 1:], -1) is None
    assert (grid.bottleneck(0, -1), grid.bottleneck(np.s_[0, 1:], -1)) == (2.5, 0.5)
    assert scan.route(0, -1).clearance.tolist() == [2.5] * 9
    assert (scan.count_reachable(0), scan.count_reachable(0, -1)) == (7, 9)
    result = grid.tortuosity(0)
    assert (result.mean, result.porosity, result.through_fraction) == (1, 1, 1 / 5)

    field = grid.field(0)
    grid.edit((4, 0), passable=False)
    assert grid.route(0, -1) is None
    for kept in (field, pickle.loads(pickle.dumps(field))):
        assert (kept.route_to((6, 2)).steps, kept.next_cells((1, 2)).tolist()) == (6, [0, 2])
