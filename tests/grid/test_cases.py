"""Cases that have tripped other libraries or their users, and the promises a Grid makes."""

import dataclasses
import math
import pickle
import random
import re
import subprocess
import sys

import numpy as np
import oracle
import pytest
from helpers import ROOT
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import basic_indices
from numpy.testing import assert_allclose, assert_array_equal
from oracle import RULES

import voxpath
from voxpath import Grid, _limits, judge
from voxpath.contest.dungeons import KINDS, ROCK, as_text, make_cells, make_dungeon

LIMITS = ROOT / "docs/limits.md"
OPEN = np.ones((3, 3, 3), bool)


def level(*rows):
    return np.array([[[mark != "#" for mark in row] for row in rows]])


def changed(array, cell, value):
    array = array.copy()
    array[cell] = value
    return array


@pytest.mark.parametrize(
    ("options", "length"),
    [({}, 6), ({"neighbours": 26}, 6), ({"neighbours": 26, "cut_corners": True}, 4.828427)],
)
def test_the_u_bend(options, length):
    grid = Grid(level("S#E", ".#.", "..."), **options)
    assert grid.distance((0, 0, 0), (0, 0, 2)) == pytest.approx(length)


def test_the_search_goes_on_after_the_goal_is_first_touched():
    passable = changed(np.ones((4, 3, 2), bool), (1, 1, 1), False)
    grid = Grid(passable, neighbours=26, cut_corners=True)
    assert grid.distance((0, 1, 1), (2, 0, 0)) == pytest.approx(2.732051)


@pytest.mark.parametrize("options", RULES)
def test_trapped_is_not_the_same_as_already_there(options):
    grid = Grid(level("S#E"), **options)
    assert grid.route((0, 0, 0), (0, 0, 2)) is None
    assert grid.distance((0, 0, 0), (0, 0, 2)) == math.inf
    assert grid.field((0, 0, 0)).route_to((0, 0, 2)) is None
    for route in (grid.route((0, 0, 2), (0, 0, 2)), grid.field((0, 0, 2)).route_to((0, 0, 2))):
        assert (route.cells.tolist(), route.length, route.steps) == ([[0, 0, 2]], 0, 0)


@pytest.mark.parametrize("options", RULES)
def test_masks_leave_out_rock_and_may_be_empty(options):
    grid, rock = Grid(level(".#..."), **options), ~level(".#...")
    assert grid.route(level("#..##"), (0, 0, 4)).cells[0].tolist() == [0, 0, 2]
    assert grid.route(rock, (0, 0, 4)) is None
    assert grid.route((0, 0, 4), []) is None
    assert np.isinf(grid.field(rock).distances).all()
    assert grid.distances([], []).shape == (0,)


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ((1, 1, 1), "(1, 1, 1) is in rock"),
        ([(0, 0, 0), (1, 1, 1)], "(1, 1, 1) is in rock"),
        ((0, 3, 0), "(0, 3, 0) is outside"),
        ((0, 0, 10**30), "is outside"),
        ((0, 0, math.inf), "is outside"),
        ((0, -1, 0), "(0, -1, 0) is outside the grid: an index is negative"),
        ((0, 0.5, 0), "(0.0, 0.5, 0.0) is not three whole numbers"),
        ((0, math.nan, 0), "is not three whole numbers"),
        ((0, 0), "must be a cell"),
        ([(0, 0, 0), (0, 0)], "must be a cell"),
        (np.s_[3, :, :], "(3, :, :) is outside"),
        (np.s_[0, ::0, 0], "(0, ::0, 0) must slice by whole numbers, and not in steps of 0"),
        (np.s_[-4], "(-4) is outside"),
        (np.s_[..., 0, ...], "must slice by"),
        ([0, slice(None), slice(None)], "may be one slice or several"),
        (np.s_[0, 0.5:, 0], "(0, 0.5:, 0) must slice by whole numbers"),
        ([np.s_[0, :, :], (1, 1, 1)], "(1, 1, 1) is in rock"),
        (np.s_[0, :, :, 0], "the grid is 3D"),
        ("0,0,0", "must be a cell"),
        (None, "must be a cell"),
        (np.ones((3, 3, 3), int), "must be a cell"),
    ],
)
def test_a_bad_cell_is_named_wherever_it_is_given(cell, message):
    grid, good = Grid(changed(OPEN, (1, 1, 1), False)), (0, 0, 0)
    for call in (
        lambda: grid.route(cell, good),
        lambda: grid.distance(good, cell),
        lambda: grid.distances(cell, cell),
        lambda: grid.field(cell),
        lambda: grid.field(good).route_to(cell),
    ):
        with pytest.raises(ValueError, match=re.escape(message)):
            call()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Grid(OPEN.astype(np.uint8)), "`a == 0` or `a > 0`"),
        (lambda: Grid(OPEN[0, 0]), "3D"),
        (lambda: Grid(OPEN[:0]), "3D array with cells"),
        (lambda: Grid(OPEN, neighbours=8), "neighbours"),
        *[
            (lambda spacing=spacing: Grid(OPEN, spacing=spacing), "spacing")
            for spacing in [(1, 0, 1), (1, -1, 1), (1, math.nan, 1), (1, math.inf, 1), (1, 1), 0]
        ],
        *[
            (lambda bad=bad: Grid(OPEN, cost=changed(OPEN * 1.0, (0, 1, 2), bad)), "(0, 1, 2)")
            for bad in (math.nan, 0, -1, -math.inf)
        ],
        (lambda: Grid(OPEN, cost=np.ones((3, 3))), "cost has shape"),
        (lambda: Grid(OPEN, cost=OPEN * 1j), "real numbers"),
        (lambda: Grid(OPEN, cost=OPEN * 1e308), "1e100"),
        (lambda: Grid(OPEN).field(OPEN[:2]), "mask has shape"),
        (lambda: Grid(OPEN).field((0, 0, 0), limit=-1), "limit"),
        (lambda: Grid(OPEN).field((0, 0, 0), limit=math.nan), "limit"),
        (lambda: Grid(OPEN).distances([(0, 0, 0)], []), "1 starts but 0 goals"),
        (lambda: Grid(OPEN).distances([], [], threads=0), "threads"),
        (lambda: Grid(OPEN).tortuosity(3), "axis"),
        (lambda: Grid(OPEN[:1]).tortuosity(0), "2 cells or more"),
    ],
)
def test_a_bad_option_is_named(call, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        call()


def test_the_nearest_of_several_wins():
    field = Grid(level("S...S")).field([(0, 0, 0), (0, 0, 4)])
    assert field.distances.ravel().tolist() == [0, 1, 2, 1, 0]
    assert Grid(level("E..S.E")).route((0, 0, 3), [(0, 0, 0), (0, 0, 5)]).length == 2


@pytest.mark.parametrize(("step", "limit"), [(1, 2), (1, 2.9), (0.1, 0.2), (0.1, 0.1 + 0.1)])
@pytest.mark.parametrize("cost", [None, np.ones((9, 9, 9))])
def test_a_limit_includes_cells_that_lie_on_it(step, limit, cost):
    grid = Grid(np.ones((9, 9, 9), bool), spacing=(step,) * 3, cost=cost)
    assert np.isfinite(grid.field((4, 4, 4), limit=limit).distances).sum() == 25
    assert np.isfinite(grid.field((0, 0, 0), limit=0.3 * step / 0.1).distances[0, 0]).sum() == 4


@pytest.mark.parametrize("options", [*RULES, {"cost": True}])
@pytest.mark.parametrize("shape", [(1, 1, 70), (67, 1, 1), (1, 65, 3), (5, 66, 7), (8, 4, 64)])
def test_every_memory_layout_gives_the_same_result(options, shape, tmp_path):
    rng = np.random.default_rng(0)
    passable, cost = rng.random(shape) > 0.05, rng.uniform(1, 2, shape)
    start, goal = np.argwhere(passable)[[0, -1]]

    def mapped(array):
        np.save(path := tmp_path / f"{array.dtype}.npy", array)
        return np.load(path, mmap_mode="r")

    results = []
    for lay in (
        np.array,
        np.asfortranarray,
        lambda array: np.repeat(array, 2, 2)[:, :, ::2],
        lambda array: array[::-1].copy()[::-1],
        lambda array: array.astype(array.dtype.newbyteorder(">")),
        mapped,
    ):
        grid = Grid(lay(passable), **({"cost": lay(cost)} if "cost" in options else options))
        route = grid.route(start, goal)
        results.append((grid.field(start).distances.tolist(), route and route.cells.tolist()))
        assert_array_equal(grid.passable, passable)
    assert all(result == results[0] for result in results)
    expected = oracle.field(passable, start, **({"cost": cost} if "cost" in options else options))
    assert_allclose(results[0][0], expected, rtol=1e-6)


@pytest.mark.parametrize("kind", ["maze", "corridor"])
def test_long_routes_do_not_drift(kind):
    cells = np.frombuffer(make_cells(kind, (101,) * 3, random.Random(1)), np.uint8)
    passable, options = cells.reshape((101,) * 3) != ROCK, {"neighbours": 26, "cut_corners": True}
    expected, grid = oracle.field(passable, (0, 0, 0), **options), Grid(passable, **options)
    far = np.unravel_index(np.where(passable, expected, 0).argmax(), passable.shape)
    assert expected[far] > 50_000
    assert_allclose(grid.field((0, 0, 0)).distances, expected, rtol=1e-6)
    assert grid.distance((0, 0, 0), far) == pytest.approx(expected[far], rel=1e-9)


@pytest.mark.parametrize("seed", range(12))
def test_wide_frontiers(seed):
    """These are wide enough for Dijkstra's search to sweep in bands."""
    rng = np.random.default_rng(seed)
    shape = rng.permutation([rng.integers(30, 50), 45, 52])
    passable = rng.random(shape) > seed % 2 * 0.2
    options = {
        "neighbours": (6, 18, 26)[seed % 3],
        "cut_corners": seed > 5,
        "spacing": (1, 1, 1) if seed % 4 else (0.1, 0.1, 0.3),
        "cost": rng.integers(1, 2 + seed, shape) if seed % 3 == 0 or seed == 5 else None,
    }
    sources = oracle.open_cells(rng, passable, (1, 900)[seed % 2])
    found = Grid(passable, **options).field(sources).distances
    assert_allclose(found, oracle.field(passable, sources, **options), rtol=1e-6)


@pytest.mark.parametrize("options", [*RULES, {"spacing": (0.1, 0.7, 0.3), "neighbours": 26}])
@pytest.mark.parametrize("axis", range(3))
def test_tortuosity_of_an_open_box_and_of_a_blind_pore(options, axis):
    box = np.ones((31, 12, 7), bool)
    assert Grid(box, **options).tortuosity(axis) == voxpath.Tortuosity(1, 1, 1, 1)
    np.moveaxis(box, axis, 0)[-2] = False
    blind = voxpath.Tortuosity(math.inf, math.inf, box.mean(), 0)
    assert Grid(box, **options).tortuosity(axis) == blind


def test_a_grid_that_is_too_large_is_refused_with_the_limit(monkeypatch):
    with pytest.raises(ValueError, match="limit of 4,000,000,000 cells"):
        Grid(np.broadcast_to(True, (10**5,) * 3))
    _limits.check_size((1290, 1290, 1290), 0)
    _limits.check_size((1, 1, 3 * 10**9), 0)
    grid = Grid(np.broadcast_to(True, (300,) * 3))
    monkeypatch.setattr(_limits, "free_memory", lambda: 10**8)
    with pytest.raises(MemoryError, match="memory that is free"):
        grid.field((0, 0, 0))


@pytest.mark.parametrize("options", RULES)
def test_a_grid_never_changes_and_pickles(options):
    passable, cost = OPEN.copy(), np.ones(OPEN.shape)
    for grid in (Grid(passable, **options), Grid(passable, cost=cost, **options)):
        route, field = grid.route((0, 0, 0), (2, 2, 2)), grid.field((0, 0, 0))
        cells, distances = route.cells.copy(), field.distances.copy()
        grid.route((2, 0, 0), (0, 2, 2)), grid.field((1, 1, 1))
        assert_array_equal(route.cells, cells)
        assert_array_equal(field.distances, distances)
        passable[1] = grid.passable[1] = field.distances[:] = False
        cost[:] = 9
        for same in (grid, pickle.loads(pickle.dumps(grid))):
            assert_array_equal(same.route((0, 0, 0), (2, 2, 2)).cells, cells)
        assert pickle.loads(pickle.dumps(field)).route_to((2, 2, 2)).length == route.length
        with pytest.raises(AttributeError):
            grid.spacing = (2, 2, 2)


@pytest.mark.parametrize("options", RULES)
def test_parts_that_are_not_joined_are_flooded_once(options, reports):
    grid = Grid(changed(np.ones((61, 60, 60), bool), 30, False), **options)
    assert grid.distance((0, 0, 0), (60, 5, 5)) == math.inf
    reports.clear()
    assert grid.distance((9, 9, 9), (50, 0, 0)) == grid.distance((40, 1, 1), (3, 3, 3)) == math.inf
    assert not reports
    assert grid.route((0, 0, 0), (0, 0, 9)).steps == 9
    assert reports


def test_a_line_behind_one_very_dear_cell_does_not_drift():
    cost = changed(np.ones((1, 1, 3_000_000)), (0, 0, 0), 1e30)
    grid = Grid(cost > 0, cost=cost)
    assert grid.tortuosity(2).mean == pytest.approx(5e29 / 2_999_999, rel=1e-15)
    assert grid.field((0, 0, 0)).route_to((0, 0, 2_999_999)).length == pytest.approx(
        5e29, rel=1e-15
    )


@pytest.mark.parametrize(
    "options",
    [
        {"cost": OPEN * 3e38},
        {"cost": OPEN * 1e-50},
        {"spacing": (1e38,) * 3},
        {"spacing": (1e-50,) * 3},
    ],
)
def test_a_field_that_float32_cannot_hold_is_refused_rather_than_trapped(options):
    with pytest.raises(ValueError, match="float32"):
        Grid(OPEN, **options).field((0, 0, 0))
    assert 0 < Grid(OPEN, **options).distance((0, 0, 0), (2, 2, 2)) < math.inf


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shape", [(9, 14, 23), (1, 3, 130), (70, 2, 1)])
def test_solve_agrees_with_the_file_that_stands_alone(kind, shape):
    text = as_text([make_dungeon(kind, shape, random.Random(1))]).replace("0 0 0", "1 1 2S.")
    assert voxpath.solve(text) == judge.solve(text)


def test_a_large_flat_dungeon():
    assert voxpath.solve(as_text([make_dungeon("open", (1, 1500, 1500), random.Random(1))])) == [
        2998
    ]


@pytest.mark.parametrize(
    "index",
    [np.s_[0, :, :], np.s_[:, 2, 4], np.s_[1:, :-2, 3:90:4], np.s_[2, 4:2, :], np.s_[::3, ::2, 1]],
)
@pytest.mark.parametrize("block_cells", [7, 1 << 20])
def test_a_slice_is_the_mask_that_numpy_makes_of_it(index, block_cells, monkeypatch):
    monkeypatch.setattr("voxpath.grid.selection._BLOCK_CELLS", block_cells)
    passable = changed(np.random.default_rng(0).random((4, 6, 11)) > 0.2, (3, 5, 10), True)
    grid, mask, far = Grid(passable), changed(passable & False, index, True), (3, 5, 10)
    cells = np.argwhere(mask & passable)
    expected = grid.field(far).distances[tuple(cells.T)].tolist()
    solid = Grid(passable | mask)
    covered = solid.field(far).distances[mask].tolist()
    for same in (index, [index], mask):
        assert_array_equal(grid.field(same).distances, grid.field(cells).distances)
        assert grid.distance(far, same) == min(expected, default=math.inf)
        assert solid.distances(same, [far] * len(covered)).tolist() == covered
    in_order = solid.distances([far, index, far], [far] * (len(covered) + 2))
    assert in_order.tolist() == [0, *covered, 0]


def test_rock_in_a_slice_never_shifts_the_pairs():
    grid = Grid(np.concatenate([level("#.."), level("..#")]))
    with pytest.raises(ValueError, match=r"start \(0, 0, 0\) is in rock"):
        grid.distances(np.s_[0, :, :], np.s_[1, :, :])


def test_the_memory_guard_has_the_sums_in_the_docs():
    rows = re.findall(
        r"^\| (Route|Field) with (\w+) steps .* ([\d.]+) \|$", LIMITS.read_text(), re.M
    )
    assert len(rows) == 4
    for kind, steps, listed in rows:
        shape = (10**6,) * 3  # so that the border is nothing
        search = _limits.search_bytes(shape, steps == "equal", kind == "Field")
        assert _limits.grid_bytes(shape, 0) + search == pytest.approx(float(listed), abs=0.03)
    assert _limits.grid_bytes((2, 2, 10**6), 8) == pytest.approx(8.125 * 3.5, rel=1e-3)


def test_memory_is_checked_again_when_float32_will_not_do(tuning, monkeypatch):
    grid = Grid(np.ones((250, 250, 250), bool), neighbours=6)
    monkeypatch.setattr(_limits, "free_memory", lambda: 7 * 250**3)
    assert grid.tortuosity(0).mean == 1
    tuning.last_exact_level = 100
    with pytest.raises(MemoryError, match="memory that is free"):
        grid.tortuosity(0)


def test_any_byte_but_0_in_a_bool_array_is_true():
    values = np.arange(256, dtype=np.uint8).reshape(1, 2, 128)
    assert_array_equal(Grid(values.view(bool)).passable, values > 0)


def test_importing_voxpath_loads_nothing_heavy():
    program = "import sys, voxpath; print({'numpy', 'voxpath._core'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program]) == b"set()\n"


@pytest.mark.parametrize("way", ["masked passable", "masked cost", "cost of inf"])
@pytest.mark.parametrize("order", "CF")
def test_masked_cells_and_costs_of_inf_are_rock(way, order):
    wall = np.zeros((3, 3, 2), bool, order)
    wall[1, :2] = True
    passable, cost = np.ones_like(wall), None
    if way == "masked passable":
        passable = np.ma.array(passable, mask=wall)
    elif way == "masked cost":
        cost = np.ma.array(np.where(wall, -9, 1), mask=wall)
    else:
        cost = np.where(wall, np.inf, 1)
    grid = Grid(passable, cost=cost)
    assert np.array_equal(grid.passable, ~wall)
    assert grid.distance((0, 0, 0), (2, 0, 0)) == 6
    assert np.ma.getdata(passable).all()


def test_masked_cells_are_no_sources():
    grid = Grid(np.ones((1, 1, 3), bool))
    sources = np.ma.array([[[True, False, True]]], mask=[[[False, False, True]]])
    assert grid.field(sources).distances.tolist() == [[[0, 1, 2]]]
    with pytest.raises(ValueError, match="indices are masked"):
        grid.field(np.ma.array([[0, 0, 1]], mask=[[0, 0, 1]]))


@pytest.mark.parametrize("count", range(5))
def test_cells_from_nonzero_are_pointed_to_argwhere(count):
    grid, mask = Grid(np.ones((4, 4, 4), bool)), np.zeros((4, 4, 4), bool)
    mask[1, 2, :count] = True
    with pytest.raises(ValueError, match="argwhere"):
        grid.field(np.nonzero(mask))
    grid.field(np.argwhere(mask))


@given(st.data(), st.sampled_from([(3, 4, 5), (4, 3)]))
def test_slices_mean_what_they_mean_in_numpy(data, shape):
    index = data.draw(basic_indices(shape, min_dims=1, allow_newaxis=False))
    numbers = np.arange(math.prod(shape), dtype=float).reshape(shape)
    is_like_a_cell = isinstance(index, tuple) and all(type(part) is int for part in index)
    assume(numbers[index].size and not is_like_a_cell)
    grid = Grid(np.ones(shape, bool))
    sources = grid.field(index).nearest_sources()
    assert sources[index].ravel().tolist() == list(range(numbers[index].size))
    grid.edit(index, cost=numbers[index] + 1)
    assert np.array_equal(grid.cost[index], numbers[index] + 1)


def test_with_costs_alone_the_finite_ones_are_open():
    grid = Grid(cost=[[1, 3, math.inf], [math.nan, 1, 1]])
    assert grid.passable.tolist() == [[True, True, False], [False, True, True]]
    assert grid.distance((0, 0), (1, 2)) == 5
    with pytest.raises(ValueError, match="needs passable, cost or both"):
        Grid()


def test_a_tortuosity_is_a_plain_dataclass():
    result = Grid(changed(OPEN, (1, 1, 1), False)).tortuosity(0)
    for copy in (dataclasses.replace(result), voxpath.Tortuosity(**dataclasses.asdict(result))):
        assert (copy, copy.count, copy.std) == (result, 9, result.std)
        assert np.array_equal(copy.values, result.values)
    assert result.std > 0


@pytest.mark.parametrize("name", ["neighbours", "neighbors", "cut_corners", "spacing", "radius"])
@pytest.mark.parametrize("array", [np.ones((3, 3, 3), bool), np.array([6, 26]), np.array([])])
def test_an_array_for_an_option_gets_one_line_of_ours(name, array):
    with pytest.raises(ValueError, match=f"^{name.replace('ors', 'ours')} must be [^\\n]*$"):
        Grid(OPEN, **{name: array})
